/* Chooses the result directory, and a place in it that no other process has. */
#ifndef FURROW_RUNTIME_DIRECTORY_H
#define FURROW_RUNTIME_DIRECTORY_H

#include "journal/format.h"

#include <limits.h>

/* Absolute, as the program may change directory. */
extern char result_directory[PATH_MAX];
extern char journal_directory[PATH_MAX];

/* Completes the identity and creates the journal. A forked child joins its parent's run while
 * that is open. On failure it says why. */
bool directory_join(struct journal_identity *identity, bool is_first_process);

/* After an exec: the place that this process had. If it is free, directory_join() takes it again.
 */
bool directory_recall(const char *directory, uint64_t key, uint32_t number, uint32_t ranks);
bool directory_place_is_free(void);

uint64_t directory_run_key(void);

/* Moves the journal into another run, under a new number. Call with both locks held. */
bool directory_move_to(const char *directory, uint64_t key, uint32_t number, uint32_t ranks);

/* Hands back disk space that the run has held in reserve. False if there is none left. */
bool directory_release_reserve(size_t size);

#endif
