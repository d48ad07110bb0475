#include "config/spelling.h"

#include <stdint.h>
#include <string.h>

/* Longer words are compared by their start. */
enum { LONGEST_WORD = 48, SHORTEST_PART = 3 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps of neighbours. Keeps three rows of the table. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strlen(a), b_length = strlen(b);
    uint8_t rows[3][LONGEST_WORD + 1] = {};
    for (size_t i = 0; i <= a_length; i++) {
        uint8_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            size_t edits = i + j;
            if (i > 0 && j > 0)
                edits = smaller(smaller(above[j], row[j - 1]) + 1,
                                above[j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                edits = smaller(edits, two_above[j - 2] + 1);
            row[j] = (uint8_t)edits;
        }
    }
    return rows[a_length % 3][b_length];
}

static size_t copy_upper(char upper[LONGEST_WORD + 1], const char *word)
{
    size_t length = 0;
    for (; length < LONGEST_WORD && word[length]; length++)
        upper[length] = ascii_upper(word[length]);
    upper[length] = '\0';
    return length;
}

void guess_consider(struct guess *guess, const char *candidate)
{
    char typed[LONGEST_WORD + 1], right[LONGEST_WORD + 1];
    size_t shorter = smaller(copy_upper(typed, guess->word), copy_upper(right, candidate));
    size_t distance = edit_distance(typed, right);
    bool mistyped = distance < shorter && distance <= (shorter + 3) / 3;
    bool part = shorter >= SHORTEST_PART && (strstr(typed, right) || strstr(right, typed));
    /* Of two that are equally far, one that contains the word or lies in it is the likelier. */
    size_t remoteness = 2 * distance + !part;
    if ((mistyped || part) && (!guess->nearest || remoteness < guess->remoteness)) {
        guess->nearest = candidate;
        guess->remoteness = remoteness;
    }
}

bool same_but_for_case(const char *a, const char *b)
{
    for (; ascii_upper(*a) == ascii_upper(*b); a++, b++)
        if (!*a)
            return true;
    return false;
}
