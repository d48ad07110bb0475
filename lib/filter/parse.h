/* Reads a filter file in Score-P's format. */
#ifndef FURROW_FILTER_PARSE_H
#define FURROW_FILTER_PARSE_H

#include "config/settings.h"
#include "filter/rules.h"

/* Ranks are shared, so that verdicts of `names` and `mangled` compare. Starts zeroed. */
struct filter_file {
    struct rules files, names, mangled;
};

/* Unless it is FILTER_READ, no rule is kept; the two in the middle come with a complaint. */
enum filter_outcome { FILTER_READ, FILTER_WRONG, FILTER_UNREADABLE, FILTER_NO_MEMORY };

enum filter_outcome filter_file_read(struct filter_file *file, const char *path,
                                     struct complaints *complaints);

/* The same for a file's content, which has a NUL after its `size` bytes. */
enum filter_outcome filter_file_parse(struct filter_file *file, const char *path, const char *text,
                                      size_t size, struct complaints *complaints);

/* Whether the file's first word is a keyword of the format, or nearly one. */
bool is_filter_file(const char *path);

void filter_file_free(struct filter_file *file);

#endif
