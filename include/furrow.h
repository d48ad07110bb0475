/* Furrow's API for C and C++. Link with -lfurrow; compile with -DFURROW_DISABLE to remove it.
 *
 * Every function is safe from any thread, keeps errno, and works with or without
 * -finstrument-functions. Names and texts are copied, and compared by content. */
#ifndef FURROW_H
#define FURROW_H

#include <stddef.h>

/* A region whose name has been looked up once. Valid in all threads, until the process ends. */
typedef const struct furrow_region *furrow_handle;

#ifndef FURROW_DISABLE

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Begin and end a region on the calling thread. Regions nest. */
void furrow_region_begin(const char *name);
void furrow_region_end(const char *name);

/* The same regions at the cost of an instrumented call, for hot loops. */
furrow_handle furrow_region_handle(const char *name);
void furrow_handle_begin(furrow_handle region);
void furrow_handle_end(furrow_handle region);

/* Stop and restart recording in all threads of the process. They do not nest. */
void furrow_pause(void);
void furrow_resume(void);

/* The calling thread's open functions and regions, outermost first: "main;solve;halo".
 * Never NULL. Borrowed until this thread's next furrow_get_stack(). */
const char *furrow_get_stack(void);

/* Put a value or a line of text into the calling thread's timeline. */
void furrow_counter(const char *name, double value);
void furrow_mark(const char *text);

/* For text without a closing NUL, as in Fortran or std::string_view. */
furrow_handle furrow_region_handle_sized(const char *name, size_t length);
void furrow_counter_sized(const char *name, size_t length, double value);
void furrow_mark_sized(const char *text, size_t length);

/* For FURROW_SCOPE. */
furrow_handle furrow_scope_begin(const char *name);
void furrow_scope_end(const furrow_handle *region);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#define FURROW_JOIN_EXPANDED(a, b) a##b
#define FURROW_JOIN(a, b) FURROW_JOIN_EXPANDED(a, b)

/* A region from here to the end of the enclosing block, however that is left. */
#define FURROW_SCOPE(name)                                      \
    const furrow_handle FURROW_JOIN(furrow_scope_, __COUNTER__) \
        __attribute__((cleanup(furrow_scope_end), unused)) = furrow_scope_begin(name)

#else

/* Arguments count as used, but are not evaluated. */
#define FURROW_IGNORE(first, second) ((void)FURROW_NO_HANDLE(first, second))
#define FURROW_NO_HANDLE(first, second) \
    ((furrow_handle)(0 * sizeof(((void)(first), (void)(second), 0))))

#define furrow_region_begin(name) FURROW_IGNORE(name, 0)
#define furrow_region_end(name) FURROW_IGNORE(name, 0)
#define furrow_region_handle(name) FURROW_NO_HANDLE(name, 0)
#define furrow_handle_begin(region) FURROW_IGNORE(region, 0)
#define furrow_handle_end(region) FURROW_IGNORE(region, 0)
#define furrow_pause() ((void)0)
#define furrow_resume() ((void)0)
#define furrow_get_stack() ((const char *)"")
#define furrow_counter(name, value) FURROW_IGNORE(name, value)
#define furrow_mark(text) FURROW_IGNORE(text, 0)
#define furrow_region_handle_sized(name, length) FURROW_NO_HANDLE(name, length)
#define furrow_counter_sized(name, length, value) FURROW_IGNORE(name, (length) + (value))
#define furrow_mark_sized(text, length) FURROW_IGNORE(text, length)
#define FURROW_SCOPE(name) FURROW_IGNORE(name, 0)

#endif

#endif
