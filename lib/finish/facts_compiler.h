/* Which compilers made a program. */
#ifndef FURROW_FINISH_FACTS_COMPILER_H
#define FURROW_FINISH_FACTS_COMPILER_H

#include "journal/format.h"

/* For the caller to free. "" if the file does not say, or is no longer the one that ran. */
char *find_compilers(const struct journal_module *program, uint32_t pid);

#endif
