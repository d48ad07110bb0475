/* What code inside the traced program tells the compiler. */
#ifndef FURROW_BASE_COMPILER_H
#define FURROW_BASE_COMPILER_H

#define EXPORT __attribute__((visibility("default")))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define THREAD_LOCAL thread_local __attribute__((tls_model("initial-exec")))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* The caller's stack pointer. On AArch64, Clang's __builtin_dwarf_cfa() is the frame pointer. */
#if defined(__clang__) && defined(__aarch64__)
#define CALLERS_SP() ((uintptr_t)__builtin_sponentry())
#else
#define CALLERS_SP() ((uintptr_t)__builtin_dwarf_cfa())
#endif

#endif
