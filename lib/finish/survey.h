/* Who has written to a journal directory, and who may still. */
#ifndef FURROW_FINISH_SURVEY_H
#define FURROW_FINISH_SURVEY_H

#include "journal/snapshot.h"

struct survey {
    uint32_t *numbers; /* of the processes that have a log, ascending */
    uint32_t count;
};

void survey_take(struct survey *survey, const char *journal_directory);
void survey_free(struct survey *survey);

/* Of the processes that have left no part, other than `self`: WRITER_GONE if all are, else the
 * state of one that is not, whose identity is stored. A live one comes before an unknown one
 * only if `prefers_alive`, as that means asking them all. */
enum writer_state survey_find_writer(const struct survey *survey, const char *journal_directory,
                                     uint32_t self, bool prefers_alive,
                                     struct journal_identity *found);

/* How many of the launcher's ranks have no log. */
uint32_t survey_missing_ranks(const struct survey *survey, uint32_t ranks);

#endif
