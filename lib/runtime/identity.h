/* Who and where this process is. */
#ifndef FURROW_RUNTIME_IDENTITY_H
#define FURROW_RUNTIME_IDENTITY_H

#include "journal/format.h"

/* Fills in all but the number, the ranks, the local path and the checksum. */
void identity_describe(struct journal_identity *identity);

struct clock_point clock_point_now(enum clock_kind kind);

#endif
