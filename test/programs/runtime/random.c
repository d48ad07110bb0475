/* Usage: random SEED STEPS LEDGER
 * The seed decides the program: its threads, and what each function does. The program keeps its
 * own call tree in LEDGER, a shared mapping, which holds after a kill too. */
#include "scenario.h"

#include <fcntl.h>
#include <furrow.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FUNCTIONS = 5, NAMES = 7, DEEPEST = 5, MOST_THREADS = 4, MOST_NODES = 1 << 15 };

/* A jump ends a region by leaving a recorded function, and inlined() may be none. */
#ifdef AFTER_INLINING
#define CAUGHT_FUNCTIONS (FUNCTIONS - 1)
#else
#define CAUGHT_FUNCTIONS FUNCTIONS
#endif

struct node {
    uint32_t parent, name;
    uint64_t begun, completed;
};

struct ledger {
    uint64_t node_count; /* node 0 is the root */
    struct node nodes[MOST_NODES];
};

struct walker {
    uint64_t random;
    long steps;
    int may_pause, is_paused;
    struct ledger *ledger;
    uint32_t children[MOST_NODES][NAMES];
    uint32_t stack[DEEPEST + 2];
    int depth, recorded_depth;
    jmp_buf *catcher;
};

static __thread struct walker *walker;

UNSEEN static unsigned pick(unsigned limit)
{
    walker->random = walker->random * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(walker->random >> 33) % limit;
}

UNSEEN static void record_open_calls(void)
{
    while (!walker->is_paused && walker->recorded_depth < walker->depth)
        walker->ledger->nodes[walker->stack[++walker->recorded_depth]].begun++;
}

UNSEEN static void begin(unsigned name)
{
    uint32_t parent = walker->stack[walker->depth];
    uint32_t *child = &walker->children[parent][name];
    if (!*child) {
        *child = (uint32_t)walker->ledger->node_count + 1;
        walker->ledger->nodes[*child] = (struct node){parent, name, 0, 0};
        __atomic_store_n(&walker->ledger->node_count, *child, __ATOMIC_RELEASE);
    }
    walker->stack[++walker->depth] = *child;
    record_open_calls();
}

UNSEEN static void return_to(int depth, int has_completed)
{
    for (; walker->recorded_depth > depth; walker->recorded_depth--)
        walker->ledger->nodes[walker->stack[walker->recorded_depth]].completed += has_completed;
    walker->depth = depth;
}

UNSEEN static void body(void);

NOINLINE static void small(void)
{
    body();
}

NOINLINE static void large(void)
{
    char frame[3000];
    KEEP(frame);
    body();
}

NOINLINE static void varying(void)
{
    char frame[1 + pick(4000)];
    KEEP(frame);
    body();
}

NOINLINE static void aligned(void)
{
    _Alignas(128) char frame[8];
    KEEP(frame);
    body();
}

static inline __attribute__((always_inline)) void inlined(void)
{
    body();
}

UNSEEN NOINLINE static void call(unsigned choices)
{
    static void (*const volatile functions[])(void) = {small, large, varying, aligned};
    int depth = walker->depth;
    unsigned name = pick(choices);
    begin(name);
    if (name == 4)
        inlined();
    else if (name == 0 && pick(2))
        small();
    else
        functions[name]();
    return_to(depth, 1);
}

UNSEEN NOINLINE static void catch_jump(void)
{
    jmp_buf here;
    jmp_buf *outer = walker->catcher;
    int depth = walker->depth;
    walker->catcher = &here;
    if (!setjmp(here))
        call(CAUGHT_FUNCTIONS);
    return_to(depth, 0);
    walker->catcher = outer;
}

UNSEEN static void region(void)
{
    int depth = walker->depth;
    unsigned name = FUNCTIONS + pick(2);
    char text[] = {'r', (char)('0' + name - FUNCTIONS), '\0'};
    begin(name);
    furrow_region_begin(text);
    body();
    furrow_handle_end(furrow_region_handle(text));
    return_to(depth, 1);
}

UNSEEN static void toggle_pause(void)
{
    walker->is_paused = !walker->is_paused;
    record_open_calls();
    if (walker->is_paused)
        furrow_pause();
    else
        furrow_resume();
}

UNSEEN static void act(void)
{
    unsigned choice = pick(100);
    walker->steps--;
    if (choice < 60)
        call(FUNCTIONS);
    else if (choice < 70)
        catch_jump();
    else if (choice < 85)
        region();
    else if (choice < 90 && walker->catcher)
        longjmp(*walker->catcher, 1);
    else if (choice < 93 && walker->may_pause)
        toggle_pause();
    else if (choice < 96)
        furrow_counter("choice", choice);
    else
        furrow_mark("here");
}

UNSEEN static void body(void)
{
    for (unsigned left = pick(4); left > 0 && walker->depth < DEEPEST; left--)
        act();
}

UNSEEN static void *walk(void *argument)
{
    walker = argument;
    while (walker->steps > 0)
        act();
    return NULL;
}

UNSEEN int main(int argc, char **argv)
{
    static struct walker walkers[MOST_THREADS];
    pthread_t threads[MOST_THREADS];
    CHECK(argc == 4);
    uint64_t seed = strtoull(argv[1], NULL, 10);
    int file = open(argv[3], O_RDWR | O_CREAT | O_TRUNC, 0666);
    CHECK(ftruncate(file, MOST_THREADS * sizeof(struct ledger)) == 0);
    struct ledger *ledgers =
        mmap(NULL, MOST_THREADS * sizeof *ledgers, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    CHECK(ledgers != MAP_FAILED);
    puts("ready");
    fflush(stdout);

    /* A pause affects all threads, at a moment that only one of them knows. */
    int thread_count = seed % 2 ? 1 : 2 + (int)(seed / 2 % (MOST_THREADS - 1));
    for (int i = 0; i < thread_count; i++) {
        walkers[i].random = seed * MOST_THREADS + i;
        walkers[i].steps = strtol(argv[2], NULL, 10) / thread_count;
        walkers[i].may_pause = thread_count == 1;
        walkers[i].ledger = &ledgers[i];
        if (i > 0)
            CHECK(pthread_create(&threads[i], NULL, walk, &walkers[i]) == 0);
    }
    walk(&walkers[0]);
    for (int i = 1; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
