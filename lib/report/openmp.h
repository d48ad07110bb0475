/* The views of openmp_views.def. */
#ifndef FURROW_REPORT_OPENMP_H
#define FURROW_REPORT_OPENMP_H

#include "report/writer.h"

bool has_openmp(const struct report *report);
void write_openmp(struct report *report);

#endif
