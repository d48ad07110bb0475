/* The parts of a large job merge up a tree as its ranks end: whoever completes a group of them
 * merges it, and no rank waits. A group of level 0 is one process. */
#ifndef FURROW_FINISH_GROUPS_H
#define FURROW_FINISH_GROUPS_H

#include "finish/part.h"

#define GROUP_FAN_IN 32U

char *group_path(const char *parts_directory, unsigned level, uint32_t first_number);

bool group_exists(const char *parts_directory, unsigned level, uint32_t first_number);

/* After `number` has left its part. True if no more than GROUP_FAN_IN groups cover all ranks now,
 * and the run can be merged; false if that is left to a later process. */
bool groups_climb(const char *parts_directory, uint32_t number, uint32_t ranks);

/* Loads the largest group that starts with this number. */
bool groups_load(struct part *part, const char *parts_directory, uint32_t number);

#endif
