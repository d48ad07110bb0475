#include "functions.h"

#include "callers.h"

#include <dlfcn.h>
#include <errno.h>

extern struct function first_function[] __asm__("__start_furrow_io")
    __attribute__((visibility("hidden")));
extern struct function end_of_functions[] __asm__("__stop_furrow_io")
    __attribute__((visibility("hidden")));

bool is_on;

void *find_real(struct function *function)
{
    int saved_errno = errno;
    void *real = dlsym(RTLD_NEXT, function->symbol);
    __atomic_store_n(&function->real, real, __ATOMIC_RELAXED);
    errno = saved_errno;
    return real;
}

furrow_handle find_region(struct function *function)
{
    /* Furrow may be holding the lock that this takes. */
    if (furrow_wrapper_is_own_call())
        return NULL;
    furrow_handle region = furrow_wrapper_region(function->name, function->role);
    PUBLISH(function->region, region);
    return region;
}

static void switch_on(void)
{
    find_languages();
    is_on = true;
}

/* All are looked up now: the first write() may be a signal handler's, where dlsym() is not safe. */
__attribute__((constructor(101))) static void offer(void)
{
    for (struct function *function = first_function; function < end_of_functions; function++)
        real_of(function);
    furrow_wrapper_offer(OPTION_io, switch_on);
}
