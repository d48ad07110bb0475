/* Derived metrics for Furrow's own executables: metrics_add() turns what a user typed into
 * definitions, and a formula computes one of them for any number of rows. */
#ifndef FURROW_METRICS_FORMULA_H
#define FURROW_METRICS_FORMULA_H

#include "metrics/definition.h"

struct formula;

/* `text` may use `counters`, `time` and `calls`. NULL if it is wrong or uses any other name. The
 * error does not name the metric. The first call loads muparser. Not for several threads. */
struct formula *formula_compile(const char *text, const char *const *counters, size_t counter_count,
                                struct error *error);

/* Whether `text` is right, whichever counters a run is going to have. */
bool formula_check(const char *text, struct error *error);

/* `counter` is an index in the list given to formula_compile(). */
bool formula_uses(const struct formula *formula, size_t counter);

/* `counters` is in that list's order, with NAN for a missing value. The result is NAN if the
 * formula uses a missing value, divides by zero anywhere, or is not finite. */
double formula_evaluate(struct formula *formula, const double *counters, double seconds,
                        double calls);

void formula_free(struct formula *formula); /* takes NULL */

#endif
