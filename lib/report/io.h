/* The views of io_views.def; see docs/io.md. */
#ifndef FURROW_REPORT_IO_H
#define FURROW_REPORT_IO_H

#include "report/writer.h"

bool has_io(const struct report *report);

void write_io_files(struct report *report);
void write_io_paths(struct report *report);

#endif
