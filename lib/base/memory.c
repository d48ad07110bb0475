#include "base/memory.h"

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *must(void *allocated)
{
    if (!allocated) {
        fputs("furrow: out of memory\n", stderr);
        _exit(EXIT_CANNOT);
    }
    return allocated;
}

void *allocate(size_t count, size_t size)
{
    return must(calloc(count ? count : 1, size));
}

char *copy_text(const char *text)
{
    return must(strdup(text));
}

char *format_text(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must(length < 0 ? NULL : text);
}

void *make_room(void *array, size_t count, size_t size)
{
    bool full = (count & (count - 1)) == 0;
    if (full)
        array = must(reallocarray(array, count ? 2 * count : 1, size));
    memset((char *)array + count * size, 0, size);
    return array;
}
