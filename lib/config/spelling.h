/* Finds what a misspelt word was meant to be. ASCII only, whatever the program's locale. */
#ifndef FURROW_CONFIG_SPELLING_H
#define FURROW_CONFIG_SPELLING_H

#include <stddef.h>

/* Start with only `word` set, then consider each right spelling. */
struct guess {
    const char *word;
    const char *nearest; /* NULL while nothing was near enough to suggest */
    size_t remoteness;
};

void guess_consider(struct guess *guess, const char *candidate);

bool same_but_for_case(const char *a, const char *b);

static inline char ascii_upper(char letter)
{
    return (char)(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
}

#endif
