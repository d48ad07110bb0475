/* Shared by the files of the reader. */
#ifndef FURROW_TRACE_ARCHIVE_H
#define FURROW_TRACE_ARCHIVE_H

#include "trace/trace.h"

/* A libotf2 reader for one thread's use. */
OTF2_Reader *archive_open(const char *anchor_path, struct error *error);

/* Always false: names the file and libotf2's reason. */
bool archive_fail(struct error *error, const char *path);

bool definitions_read(struct trace *trace, OTF2_Reader *reader, struct error *error);
void definitions_free(struct trace *trace);

#endif
