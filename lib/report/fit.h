/* Makes text that was escaped for a terminal fit its columns. */
#ifndef FURROW_REPORT_FIT_H
#define FURROW_REPORT_FIT_H

#include <stdio.h>

size_t text_width(const char *text);

/* These three shorten `text` in place and return it. `width` is at least 3. */
char *fit_start(char *text, size_t width); /* keeps the start */
char *fit_end(char *text, size_t width);   /* keeps the end */

/* Gives up template arguments from the inside out, then parameters, the return type and outer
 * scopes: what is left longest is the function's own name. Of an OpenMP construct it is the kind.
 */
char *fit_name(char *text, size_t width);

/* Takes template arguments, parameters and qualifiers out of a C++ name. */
char *bare_name(char *text);

/* Writes `text` from column `indent` on, in as many lines as it needs, and ends the last. */
void write_wrapped(FILE *out, const char *text, size_t indent, size_t width);

#endif
