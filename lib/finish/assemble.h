/* From all journals of a run to its result. Exit, a fatal signal and recovery all end here. */
#ifndef FURROW_FINISH_ASSEMBLE_H
#define FURROW_FINISH_ASSEMBLE_H

#include "finish/part.h"
#include "finish/survey.h"

struct assembly {
    const char *journal_directory;
    const struct survey *survey;
    const char *directory; /* gets the result; if it has JOURNAL_PARTS, those are used up */
    bool wants_trace;
};

/* A process whose journal cannot be read is left out, with a note. `run` is to be freed. */
bool assemble(const struct assembly *assembly, struct part *run, struct error *error);

#endif
