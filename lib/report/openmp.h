/* The views of openmp_views.def. */
#ifndef FURROW_REPORT_OPENMP_H
#define FURROW_REPORT_OPENMP_H

#include "report/writer.h"

#endif
