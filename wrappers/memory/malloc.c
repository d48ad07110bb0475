/* The C allocator. Each function forwards to the next of its name, whoever's that is. */
#include "early.h"
#include "watch.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>

enum mode mode = MODE_UNRESOLVED;
thread_local struct watch watch;

static void *refuse_block(size_t size)
{
    return early_malloc(size | SIZE_MAX);
}

static void *refuse_aligned(size_t alignment, size_t size)
{
    return refuse_block(alignment | size);
}

static int refuse_posix(void **, size_t, size_t)
{
    return ENOMEM;
}

static struct allocator {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void (*free)(void *);
    int (*posix_memalign)(void **, size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*valloc)(size_t);
    void *(*pvalloc)(size_t);
} real = {early_malloc,   early_calloc,   early_realloc, early_free,  refuse_posix,
          refuse_aligned, refuse_aligned, refuse_block,  refuse_block};

#define NEXT(name) .name = (typeof(real.name))dlsym(RTLD_NEXT, #name)

/* The loader and other libraries' constructors allocate before this library's has run. */
__attribute__((noinline)) static void resolve(void)
{
    int saved_errno = errno;
    watch.is_inside = true;
    struct allocator next = {NEXT(malloc),   NEXT(calloc),         NEXT(realloc),
                             NEXT(free),     NEXT(posix_memalign), NEXT(aligned_alloc),
                             NEXT(memalign), NEXT(valloc),         NEXT(pvalloc)};
    real = next;
    PUBLISH(mode, MODE_BACKLOG);
    watch.is_inside = false;
    errno = saved_errno;
}

/* If true, the real call must be followed by end_watch(). */
static inline bool begin_watch(void)
{
    enum mode now = OBSERVE(mode);
    if (now == MODE_OFF || watch.is_inside)
        return false;
    if (now == MODE_UNRESOLVED)
        resolve();
    watch.is_inside = true;
    return true;
}

static inline void *end_watch(void *block, size_t size, struct heap_caller caller)
{
    watch.is_inside = false;
    if (watch.outer.pc) {
        caller = watch.outer;
        watch.outer.pc = 0;
    }
    if (block)
        tell_allocated(block, size, caller);
    return block;
}

/* A macro, as the call must come between the two, and the caller is that of the function. */
#define WATCHED(call, size) (begin_watch() ? end_watch(call, size, HEAP_CALLER) : (call))

EXPORT void *malloc(size_t size)
{
    return WATCHED(real.malloc(size), size);
}

EXPORT void *calloc(size_t count, size_t size)
{
    return WATCHED(real.calloc(count, size), count * size);
}

/* For this function's sake, an aligned new rounds its size up. */
EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    return WATCHED(real.aligned_alloc(alignment, size),
                   watch.outer.pc && size - watch.asked < alignment ? watch.asked : size);
}

EXPORT void *memalign(size_t alignment, size_t size)
{
    return WATCHED(real.memalign(alignment, size), size);
}

EXPORT void *valloc(size_t size)
{
    return WATCHED(real.valloc(size), size);
}

EXPORT void *pvalloc(size_t size)
{
    return WATCHED(real.pvalloc(size), size);
}

EXPORT int posix_memalign(void **block, size_t alignment, size_t size)
{
    if (!begin_watch())
        return real.posix_memalign(block, alignment, size);
    int failure = real.posix_memalign(block, alignment, size);
    end_watch(failure ? NULL : *block, size, HEAP_CALLER);
    return failure;
}

EXPORT void *realloc(void *block, size_t size)
{
    if (is_early(block))
        return early_realloc(block, size);
    if (!begin_watch())
        return real.realloc(block, size);
    struct heap_block old = tell_freeing(block);
    void *resized = real.realloc(block, size);
    if (resized || !size)
        furrow_wrapper_freed(old);
    else if (old.tag)
        furrow_wrapper_not_freed(block, old);
    else
        backlog_not_freed(old);
    return end_watch(resized, size, HEAP_CALLER);
}

EXPORT void free(void *block)
{
    if (is_early(block))
        return;
    if (!block || !begin_watch()) {
        real.free(block);
        return;
    }
    struct heap_block old = tell_freeing(block);
    real.free(block);
    furrow_wrapper_freed(old);
    watch.is_inside = false;
}

/* The module that has a malloc in front of this one, or NULL. A program that is not position
 * independent has an address for malloc without defining it. */
static const char *find_rival(void)
{
    Dl_info first;
    Dl_info own;
    const ElfW(Sym) *symbol = NULL;
    bool is_known =
        dladdr1(dlsym(RTLD_DEFAULT, "malloc"), &first, (void **)&symbol, RTLD_DL_SYMENT) &&
        dladdr(&real, &own) && symbol;
    return is_known && first.dli_fbase != own.dli_fbase && symbol->st_shndx != SHN_UNDEF
               ? first.dli_fname
               : NULL;
}

static const char *rival;

static void begin_child(void)
{
    backlog_begin_child();
    PUBLISH(mode, MODE_BACKLOG);
}

static void switch_on(void)
{
    furrow_wrapper_heap_begin(rival);
    pthread_atfork(NULL, NULL, begin_child);
    PUBLISH(mode, MODE_ON);
}

/* False if the mode was another. */
static bool end_backlog(enum mode next)
{
    enum mode undecided = MODE_BACKLOG;
    return __atomic_compare_exchange_n(&mode, &undecided, next, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE);
}

static void catch_up_in_child(size_t size)
{
    if (backlog_child_is_at_work(size) && end_backlog(MODE_ON))
        backlog_replay();
}

void tell_allocated_early(const void *block, size_t size, struct heap_caller caller)
{
    catch_up_in_child(size);
    if (OBSERVE(mode) == MODE_ON)
        furrow_wrapper_allocated(block, size, caller);
    else
        backlog_allocated(block, size, caller.pc);
}

__attribute__((constructor)) static void offer(void)
{
    int saved_errno = errno;
    if (OBSERVE(mode) == MODE_UNRESOLVED)
        resolve();
    watch.is_inside = true;
    operators_resolve();
    rival = find_rival();
    watch.is_inside = false;
    furrow_wrapper_offer(OPTION_memory, switch_on);
    if (!end_backlog(MODE_OFF))
        backlog_replay();
    errno = saved_errno;
}

__attribute__((destructor)) static void show_last_size(void)
{
    catch_up_in_child(0);
    furrow_wrapper_heap_end();
}
