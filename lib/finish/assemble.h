/* From all journals of a run to its result. Exit, a fatal signal and recovery all end here. */
#ifndef FURROW_FINISH_ASSEMBLE_H
#define FURROW_FINISH_ASSEMBLE_H

#include "finish/merge.h"
#include "finish/survey.h"

struct assembly {
    const char *journal_directory;
    const struct survey *survey;
    const char *directory; /* exists, and is empty */
    bool wants_trace;
    bool takes_parts; /* uses up the parts that processes have left, instead of making its own */
};

/* A process whose journal cannot be read is left out, with a note. */
bool assemble(const struct assembly *assembly, struct merge *merge, struct error *error);

#endif
