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

/* As trace_find(), but counts an id that should be defined and is not. */
const struct definition *definitions_follow(struct trace *trace, enum definition_kind kind,
                                            uint32_t id);

/* Once the locations are in order: turns the members of sets into indexes of locations. */
void communicators_resolve(struct trace *trace);

#endif
