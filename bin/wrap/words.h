/* A command line under construction. Starts zeroed. */
#ifndef FURROW_BIN_WRAP_WORDS_H
#define FURROW_BIN_WRAP_WORDS_H

#include <stddef.h>

struct words {
    char **list; /* copies, and a NULL after them; NULL while there are none */
    size_t count;
};

void words_add(struct words *words, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Up to the NULL. `list` itself may be NULL. */
void words_add_all(struct words *words, char *const *list);

void words_free(struct words *words);

/* Whether `word` matches one of the globs, which are separated by blanks. */
bool is_one_of(const char *word, const char *globs);

#endif
