/* C++'s new and delete. The real ones do all the work, so handlers and exceptions are theirs.
 * Usually they call malloc and free; those of an allocator such as jemalloc do not. */
#include "watch.h"
#include "withdraw.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

/* One form calls another within this many bytes of stack. */
#define NESTED_REACH 256U

#define NEW_FORMS(FORM, name) \
    FORM(name)                \
    FORM(name##RKSt9nothrow_t) FORM(name##St11align_val_t) FORM(name##St11align_val_tRKSt9nothrow_t)
#define DELETE_FORMS(FORM, name) NEW_FORMS(FORM, name) FORM(name##m) FORM(name##mSt11align_val_t)
#define EVERY_NEW(FORM) NEW_FORMS(FORM, _Znwm) NEW_FORMS(FORM, _Znam)
#define EVERY_DELETE(FORM) DELETE_FORMS(FORM, _ZdlPv) DELETE_FORMS(FORM, _ZdaPv)

#define FORM_NUMBER(name) FORM##name,
#define FORM_NAME(name) #name,
enum form { EVERY_NEW(FORM_NUMBER) EVERY_DELETE(FORM_NUMBER) FORM_COUNT };
static const char *const names[] = {EVERY_NEW(FORM_NAME) EVERY_DELETE(FORM_NAME)};

/* No form has more arguments, and all travel in registers. */
typedef void *new_form(size_t size, uintptr_t second, uintptr_t third);
typedef void delete_form(void *block, uintptr_t second, uintptr_t third);

static void *reals[FORM_COUNT];

/* Makes a program with a static C++ library export this, so that the real new finds its handler. */
extern void *_ZSt15get_new_handlerv(void) __attribute__((weak, visibility("default")));
__attribute__((used)) static void *(*const get_new_handler)(void) = _ZSt15get_new_handlerv;

/* In a C program, such as Python, these would come before the operators that a plug-in brings.
 * Its blocks are still seen in malloc. */
void operators_resolve(void)
{
    bool has_real = dlsym(RTLD_NEXT, names[0]);
    bool is_needed = has_real || furrow_wrapper_others_have_symbol("_Zn", names) ||
                     furrow_wrapper_others_have_symbol("_Zd", names);
    for (enum form form = 0; form < FORM_COUNT; form++) {
        if (has_real)
            PUBLISH(reals[form], dlsym(RTLD_NEXT, names[form]));
        else if (!is_needed)
            withdraw_symbol(names[form]);
    }
    dlerror();
}

/* For a call before the constructor, or if the linker left out the C++ library for these. */
__attribute__((noinline)) static void *resolve_late(enum form form)
{
    int saved_errno = errno;
    bool was_inside = watch.is_inside;
    watch.is_inside = true;
    void *real = dlsym(RTLD_NEXT, names[form]);
    void *library = real ? NULL : dlopen("libc++abi.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!real && !library)
        library = dlopen("libstdc++.so.6", RTLD_LAZY);
    real = library ? dlsym(library, names[form]) : real;
    watch.is_inside = was_inside;
    errno = saved_errno;
    PUBLISH(reals[form], real);
    return real;
}

static inline void *real_of(enum form form)
{
    void *real = OBSERVE(reals[form]);
    return __builtin_expect(!!real, 1) ? real : resolve_late(form);
}

/* By the distance, as an exception may have left `outer` behind. */
static inline bool is_nested(struct heap_caller caller)
{
    return watch.outer.pc && watch.outer.sp - caller.sp - 1 < NESTED_REACH;
}

static void *watch_new(size_t size, uintptr_t second, uintptr_t third, new_form *real,
                       struct heap_caller caller)
{
    if (watch.is_inside || is_nested(caller))
        return real(size, second, third);
    watch.outer = caller;
    watch.asked = size;
    void *block = real(size, second, third);
    bool has_passed_malloc = !watch.outer.pc;
    watch.outer.pc = 0;
    if (block && !has_passed_malloc)
        tell_allocated(block, size, caller);
    return block;
}

// NOLINTBEGIN(bugprone-macro-parentheses): it is a definition
#define DEFINE_NEW(name)                                                                     \
    EXPORT void *name(size_t size, uintptr_t second, uintptr_t third)                        \
    {                                                                                        \
        new_form *real = (new_form *)real_of(FORM##name);                                    \
        return OBSERVE(mode) != MODE_OFF ? watch_new(size, second, third, real, HEAP_CALLER) \
                                         : real(size, second, third);                        \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* A free() within it no longer knows the block. */
static void watch_delete(void *block, uintptr_t second, uintptr_t third, delete_form *real)
{
    struct heap_block old = tell_freeing(block);
    real(block, second, third);
    furrow_wrapper_freed(old);
}

#define DEFINE_DELETE(name)                                          \
    EXPORT void name(void *block, uintptr_t second, uintptr_t third) \
    {                                                                \
        delete_form *real = (delete_form *)real_of(FORM##name);      \
        if (OBSERVE(mode) != MODE_OFF && !watch.is_inside)           \
            watch_delete(block, second, third, real);                \
        else                                                         \
            real(block, second, third);                              \
    }

EVERY_NEW(DEFINE_NEW)
EVERY_DELETE(DEFINE_DELETE)
