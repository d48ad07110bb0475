/* Allocation for Furrow's own executables: on failure they say so and exit with EXIT_CANNOT.
 * Code that runs inside the traced program must not call these functions. */
#ifndef FURROW_BASE_MEMORY_H
#define FURROW_BASE_MEMORY_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

/* Adds a zeroed element to a growing array that starts as NULL, and gives its address. */
#define APPEND(array, count) \
    ((array) = make_room((array), (count), sizeof *(array)), &(array)[(count)++])

/* Passes on the result of another library's allocation, unless that is NULL. */
void *must(void *allocated) __attribute__((returns_nonnull));

void *allocate(size_t count, size_t size) __attribute__((returns_nonnull)); /* zeroed */
char *copy_text(const char *text) __attribute__((returns_nonnull));
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* For APPEND. The capacity follows from `count`, so only APPEND may allocate the array. */
void *make_room(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

#endif
