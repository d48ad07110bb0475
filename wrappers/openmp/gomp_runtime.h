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

/* All of libgomp's arguments and results are integers or pointers, so signatures differ only in
 * their length. Any up to 6 passes as 6, in registers. Beyond, the length must be exact: a tail
 * call writes its arguments back to the stack, where a spare one would be the caller's variable. */
typedef uintptr_t word;
#define WORDS_6(type) type a, type b, type c, type d, type e, type f
#define WORDS_7(type) WORDS_6(type), type g
#define WORDS_8(type) WORDS_7(type), type h
#define WORDS_9(type) WORDS_8(type), type i
#define WORDS_10(type) WORDS_9(type), type j
#define WORDS_11(type) WORDS_10(type), type k

#define PASS_ON(runtime, entry, length) \
    ((word (*)(WORDS_##length(word)))(runtime)->entries[entry])(WORDS_##length())

typedef word narrow_entry(void *argument);

struct gomp_runtime {
    void (*entries[ENTRY_COUNT])(void);
    bool is_recorded; /* here, which LLVM's is not: it tells OMPT of these calls too */
};

/* `code` is an address in the caller's module. */
const struct gomp_runtime *gomp_runtime_for(const void *code);

/* That of the body which this thread runs. Its tail calls return to the wrappers. */
extern thread_local const struct gomp_runtime *gomp_running
    __attribute__((tls_model("initial-exec")));

static inline word call_narrow(const struct gomp_runtime *runtime, enum gomp_entry entry,
                               void *argument)
{
    return ((narrow_entry *)runtime->entries[entry])(argument);
}

/* A place is a return address, and so lies after the first byte. */
static inline const void *place_of(word body)
{
    return (const char *)body + 1;
}

static inline void run_body(word body, word data)
{
    ((void (*)(word))body)(data);
}

bool is_in_wrappers(const void *code);

#endif
