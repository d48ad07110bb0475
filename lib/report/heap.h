/* The views of heap_views.def. */
#ifndef FURROW_REPORT_HEAP_H
#define FURROW_REPORT_HEAP_H

#include "report/writer.h"

#endif
