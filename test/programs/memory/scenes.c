/* Each scenario allocates sizes that the test knows, in functions that it knows by name. */
#include "runtime/scenario.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wchar.h>

#define MIB ((size_t)1 << 20)

extern void furrow_pause(void) __attribute__((weak));
extern void furrow_resume(void) __attribute__((weak));
extern void furrow_region_begin(const char *name) __attribute__((weak));
extern void furrow_region_end(const char *name) __attribute__((weak));

static long number;
static void *volatile kept;

#define ALLOCATOR(name, call)        \
    NOINLINE static void *name(void) \
    {                                \
        void *block = call;          \
        CHECK(block);                \
        KEEP(__COUNTER__);           \
        return block;                \
    }

NOINLINE static void *helper(size_t size)
{
    void *block = malloc(size); /* the helper's line */
    KEEP(block);
    return block;
}

UNSEEN static inline void *posix_block(void)
{
    void *block = NULL;
    return posix_memalign(&block, 128, 107) == 0 ? block : NULL;
}

UNSEEN static inline char *printed(void)
{
    char *text = NULL;
    return asprintf(&text, "%0113d", 1) > 0 ? text : NULL;
}

ALLOCATOR(by_malloc, malloc(101))
ALLOCATOR(by_empty_malloc, malloc(0)) // NOLINT(clang-analyzer-optin.portability.UnixAPI)
ALLOCATOR(by_calloc, calloc(2, 51))
ALLOCATOR(by_realloc, realloc(by_malloc(), 100003))
ALLOCATOR(by_reallocarray, reallocarray(NULL, 4, 26))
ALLOCATOR(by_aligned_alloc, aligned_alloc(64, 192))
ALLOCATOR(by_memalign, memalign(4096, 106))
ALLOCATOR(by_posix_memalign, posix_block())
ALLOCATOR(by_valloc, valloc(108))
ALLOCATOR(by_strdup, strdup("twelve bytes"))
ALLOCATOR(by_strndup, strndup("twelve bytes", 6))
ALLOCATOR(by_wcsdup, wcsdup(L"abc"))
ALLOCATOR(by_asprintf, printed())

static void kinds(void)
{
    void *(*const allocators[])(void) = {
        by_malloc,   by_empty_malloc,   by_calloc, by_realloc, by_reallocarray, by_aligned_alloc,
        by_memalign, by_posix_memalign, by_valloc, by_strdup,  by_strndup,      by_wcsdup};
    for (size_t i = 0; i < sizeof allocators / sizeof *allocators; i++) {
        errno = EDOM;
        for (int round = 0; round < 3; round++)
            free(allocators[i]());
        kept = allocators[i]();
        CHECK(errno == EDOM);
    }
    CHECK(strcmp(kept = by_strndup(), "twelve") == 0);
    free(kept);
    kept = by_asprintf();
}

NOINLINE static void failures(void)
{
    volatile size_t huge = SIZE_MAX / 2;
    void *volatile block = by_malloc();
    void *untouched = &number;
    CHECK(!(kept = malloc(huge)) && errno == ENOMEM);
    CHECK(!(kept = calloc(huge, 4)) && errno == ENOMEM);
    CHECK(!(kept = realloc(block, huge)) && errno == ENOMEM);
    errno = 0;
    CHECK(!(kept = reallocarray(block, huge + 2, 2)) && errno == ENOMEM);
    CHECK(posix_memalign(&untouched, 3, 8) == EINVAL && untouched == &number);
    free(block);
    CHECK(!(kept = realloc(by_calloc(), 0))); // NOLINT(clang-analyzer-optin.portability.UnixAPI)
    free(kept);
}

ALLOCATOR(early, helper(5 * MIB))
ALLOCATOR(grid, helper(4 * MIB))
ALLOCATOR(halo, helper(2 * MIB + 1))
ALLOCATOR(crumb, helper(7))
ALLOCATOR(late, helper(3 * MIB))

/* The highest moment has a grid, a halo and two crumbs. */
static void peak(void)
{
    free(early());
    usleep(40000);
    void *blocks[] = {grid(), halo(), crumb(), crumb()};
    usleep(40000);
    for (size_t i = 0; i < 3; i++)
        free(blocks[i]);
    kept = late(); // NOLINT(clang-analyzer-unix.Malloc): a crumb is never freed
    usleep(40000);
    if (number)
        raise((int)number);
}

static void growth(void)
{
    free(halo());
    kept = grid();
}

static void storm(void)
{
    for (int i = 0; i < 200000; i++) {
        void *block = i == 150000 ? late() : helper(100000);
        KEEP(block);
        free(block);
    }
}

static void regions(void)
{
    furrow_region_begin("=set \"up\"\x1b");
    kept = grid();
    furrow_region_end("=set \"up\"\x1b");
    kept = halo();
}

static void paused(void)
{
    void *before = grid();
    furrow_pause();
    free(before);
    void *during = early();
    kept = late();
    furrow_resume();
    free(during);
    kept = crumb();
}

enum { HANDED = 5000 };

static void *produce(void *blocks)
{
    for (int i = 0; i < HANDED; i++)
        ((void **)blocks)[i] = i % 2 ? by_malloc() : by_memalign();
    return NULL;
}

static void *consume(void *blocks)
{
    for (int i = 1; i < HANDED; i++)
        free(((void **)blocks)[i]);
    return NULL;
}

static void in_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, function, argument) == 0);
    pthread_join(thread, NULL);
}

static pthread_key_t late_key;

static void in_destructor(void *block)
{
    free(block);
    kept = by_calloc();
}

static void *brief(void *unused)
{
    pthread_setspecific(late_key, by_valloc());
    return unused;
}

/* The producer has ended, and so has its tree, by the time that its blocks are freed. */
static void handover(void)
{
    static void *blocks[HANDED];
    pthread_key_create(&late_key, in_destructor);
    in_thread(produce, (void *)blocks);
    for (int i = 0; i < 50; i++)
        in_thread(brief, NULL);
    in_thread(consume, (void *)blocks);
}

enum { SHELVES = 512, SWAPS = 100000 };
static void *shelves[SHELVES];

/* Threads free each other's blocks, of both tiers, and the allocator reuses the addresses. */
NOINLINE static void *swap(void *seed)
{
    unsigned state = (unsigned)(uintptr_t)seed;
    size_t bytes = 0;
    for (int i = 0; i < SWAPS; i++) {
        size_t size = 1 + (size_t)rand_r(&state) % 700;
        void **shelf = &shelves[rand_r(&state) % SHELVES];
        void *block = realloc(__atomic_exchange_n(shelf, NULL, __ATOMIC_ACQ_REL), size);
        free(__atomic_exchange_n(&shelves[rand_r(&state) % SHELVES], block, __ATOMIC_ACQ_REL));
        bytes += size;
    }
    return (void *)bytes;
}

static void crowd(void)
{
    pthread_t threads[4];
    size_t bytes = 0;
    for (uintptr_t i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, swap, (void *)i);
    for (int i = 0; i < 4; i++) {
        void *more;
        pthread_join(threads[i], &more);
        bytes += (size_t)more;
    }
    for (int i = 0; i < SHELVES; i++)
        free(shelves[i]);
    printf("%zu\n", bytes);
}

static void forks(void)
{
    void *inherited = grid();
    if (fork() == 0) {
        free(by_strdup());
        execl("/bin/true", "true", NULL);
    }
    wait(NULL);
    if (fork() == 0) {
        kept = crumb(); /* too little to start its recording */
        kept = halo();
        free(inherited);
        kept = crumb();
        exit(0);
    }
    wait(NULL); // NOLINT(clang-analyzer-unix.Malloc): only the child frees it
}

/* Each leaf has a stack of its own. */
NOINLINE static void branch(int depth)
{
    if (depth == 0) {
        free(helper(24));
    } else {
        branch(depth - 1);
        KEEP(depth);
        branch(depth - 1);
    }
    KEEP(depth);
}

static void recursion(void)
{
    branch(17);
    kept = grid();
    kept = by_malloc();
}

NOINLINE static void *below_array(size_t size)
{
    char array[size];
    KEEP(array);
    void *block = helper(11);
    KEEP(array);
    return block;
}

ALLOCATOR(left, below_array(1 + (size_t)number))
ALLOCATOR(right, below_array(1 + (size_t)number))

static void arrays(void)
{
    for (number = 0; number < 3000; number++)
        free(number % 3 ? left() : right());
}

int main(int argc, char **argv)
{
    number = number_argument(argc, argv, 0);
    SCENARIO(kinds);
    SCENARIO(failures);
    SCENARIO(peak);
    SCENARIO(growth);
    SCENARIO(storm);
    SCENARIO(regions);
    SCENARIO(paused);
    SCENARIO(handover);
    SCENARIO(crowd);
    SCENARIO(forks);
    SCENARIO(recursion);
    SCENARIO(arrays);
    KEEP(argc);
    return 0;
}
