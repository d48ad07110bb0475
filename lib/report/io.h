/* The views of io_views.def. */
#ifndef FURROW_REPORT_IO_H
#define FURROW_REPORT_IO_H

#include "report/writer.h"

#endif
