#ifndef FURROW_FINISH_SUMMARY_H
#define FURROW_FINISH_SUMMARY_H

#include "finish/conversion.h"

#define MISUSE_NOTE "Mistakes with regions (no name, ended out of order, twice or never)"

/* Fills in who the process was, how it ended and what it lost. Its threads must be there. */
void summarize_process(struct conversion *conversion);

uint64_t count_calls(const struct profile_process *process);

#endif
