/* Finds the runtime that a call was meant for. A process may hold several, as Python's packages
 * each bring their own. */
#ifndef FURROW_WRAPPERS_OPENMP_GOMP_RUNTIME_H
#define FURROW_WRAPPERS_OPENMP_GOMP_RUNTIME_H

#include "constructs.h"

enum gomp_entry {
#define ENTRY(shape, name, ...) ENTRY_##name,
#include "gomp.def"
#undef ENTRY
    ENTRY_COUNT
};

/* All of libgomp's arguments and results are integers or pointers, and none has more than these.
 * Passing on more than a caller gave is harmless, so one wrapper serves many signatures. */
typedef uintptr_t word;
#define MORE_WORDS word d, word e, word f, word g, word h, word i, word j, word k
#define MORE_ARGUMENTS d, e, f, g, h, i, j, k

typedef void body_function(void *data);
typedef word narrow_entry(void *argument);
typedef word wide_entry(body_function *body, void *data, word c, MORE_WORDS);

struct gomp_runtime {
    void (*entries[ENTRY_COUNT])(void);
    bool is_recorded; /* here, which LLVM's is not: it tells OMPT of these calls too */
};

/* `code` is an address in the caller's module. */
const struct gomp_runtime *gomp_runtime_for(const void *code);

/* That of the body which this thread runs. Its tail calls return to the wrappers. */
extern __thread const struct gomp_runtime *gomp_running __attribute__((tls_model("initial-exec")));

static inline word call_narrow(const struct gomp_runtime *runtime, enum gomp_entry entry,
                               void *argument)
{
    return ((narrow_entry *)runtime->entries[entry])(argument);
}

/* A place is a return address, and so lies after the first byte. */
static inline const void *place_of(body_function *body)
{
    return (const char *)body + 1;
}

bool is_in_wrappers(const void *code);

#endif
