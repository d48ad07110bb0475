/* How a function of the C library is wrapped:
 *
 *     WRAP(int, fsync, "fsync", ROLE_IO_TRANSFER, (int number))
 *     {
 *         ... REAL(fsync)(number) ...
 *     }
 *
 * The C name differs from the symbol, so that no header can redirect or inline it. */
#ifndef FURROW_WRAPPERS_IO_FUNCTIONS_H
#define FURROW_WRAPPERS_IO_FUNCTIONS_H

#include "base/compiler.h"
#include "runtime/wrapper_io.h"

#define INLINE static inline __attribute__((always_inline))

/* A list in parentheses, without them. */
#define SPREAD(...) __VA_ARGS__

/* Aligned to its size, as the linker makes an array of them. */
struct __attribute__((aligned(64))) function {
    void *real;
    furrow_handle region;
    const char *symbol;
    const char *name; /* as the program's source has it; NULL if it is never recorded */
    enum region_role role;
};

#define WRAP(type, symbol, name, role, parameters)                                       \
    static struct function function_##symbol                                             \
        __attribute__((used, section("furrow_io"))) = {NULL, NULL, #symbol, name, role}; \
    EXPORT type wrap_##symbol parameters __asm__(#symbol);                               \
    type wrap_##symbol parameters

#define REAL(symbol) ((typeof(&wrap_##symbol))real_of(&function_##symbol))

/* As WRAP(), for a function that moves data. The body that follows, which has a `caller`, runs only
 * once the wrappers are on. Before, a comparison and a jump are all that the program pays. */
#define RECORDED_APART(type, symbol, name, parameters, arguments)                                 \
    static type record_##symbol(SPREAD parameters, const void *caller) __attribute__((noinline)); \
    WRAP(type, symbol, name, ROLE_IO_TRANSFER, parameters)                                        \
    {                                                                                             \
        return is_on ? record_##symbol(SPREAD arguments, __builtin_return_address(0))             \
                     : REAL(symbol)(SPREAD arguments);                                            \
    }                                                                                             \
    static type record_##symbol(SPREAD parameters, const void *caller)

/* Until it is set, every wrapper only forwards. */
extern bool is_on __attribute__((visibility("hidden")));

void *find_real(struct function *function) __attribute__((cold));
furrow_handle find_region(struct function *function) __attribute__((cold));

INLINE void *real_of(struct function *function)
{
    void *real = __atomic_load_n(&function->real, __ATOMIC_RELAXED);
    return LIKELY(real) ? real : find_real(function);
}

/* NULL if nothing can be recorded. */
INLINE furrow_handle region_of(struct function *function)
{
    furrow_handle region = OBSERVE(function->region);
    return LIKELY(region) ? region : find_region(function);
}

#endif
