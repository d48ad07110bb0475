#include "words.h"

#include "base/memory.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void words_add(struct words *words, const char *format, ...)
{
    size_t slots = words->count + 1;
    if (!words->list)
        words->list = make_room(NULL, 0, sizeof *words->list);
    *APPEND(words->list, slots) = NULL;
    char *word;
    va_list arguments;
    va_start(arguments, format);
    words->list[words->count++] = must(vasprintf(&word, format, arguments) < 0 ? NULL : word);
    va_end(arguments);
}

void words_add_all(struct words *words, char *const *list)
{
    for (; list && *list; list++)
        words_add(words, "%s", *list);
}

void words_free(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->list[i]);
    free(words->list);
    *words = (struct words){};
}

bool is_one_of(const char *word, const char *globs)
{
    char *copy = copy_text(globs);
    bool matches = false;
    for (char *rest = copy; rest && !matches;)
        matches = fnmatch(strsep(&rest, " "), word, 0) == 0;
    free(copy);
    return matches;
}
