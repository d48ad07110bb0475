/* What finishing says on stderr. */
#ifndef FURROW_FINISH_ANNOUNCE_H
#define FURROW_FINISH_ANNOUNCE_H

#include "finish/part.h"

/* The first few notes, and then, unless quiet, one line that says where the result is. */
void announce_result(const struct part *run, const char *directory, bool is_quiet);

void announce_waiting(const char *directory);
void announce_nothing_to_do(const char *directory);
void announce_unknown_writer(const struct journal_identity *writer, const char *journal_directory);

#endif
