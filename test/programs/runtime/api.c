#include "scenario.h"

#include <errno.h>
#include <furrow.h>
#include <pthread.h>
#include <unistd.h>

NOINLINE static void leaf(void)
{
    KEEP(0);
}

NOINLINE static void scoped(int leaves_early)
{
    FURROW_SCOPE("scope");
    if (leaves_early)
        return;
    leaf();
}

static void regions(void)
{
    char name[16];
    furrow_handle hot = furrow_region_handle("hot");
    furrow_region_begin("all");
    for (int i = 0; i < 4; i++) {
        snprintf(name, sizeof name, "step %d", i % 2);
        furrow_region_begin(name);
        furrow_handle_begin(hot);
        furrow_counter("residual", 1.0 / (i + 1));
        if (i == 3)
            puts(furrow_get_stack());
        furrow_region_end("hot");
        furrow_region_end(i % 2 ? "step 1" : "step 0");
        scoped(i % 2);
    }
    furrow_mark("done");
    furrow_region_end("all");
}

NOINLINE static void start_timer(const char *name)
{
    furrow_region_begin(name);
}

NOINLINE static void stop_timer(const char *name)
{
    furrow_region_end(name);
}

static void wrapped_timers(void)
{
    for (int i = 0; i < 3; i++) {
        start_timer("timed");
        leaf();
        usleep(20000);
        stop_timer("timed");
    }
}

static void out_of_order(void)
{
    for (int i = 0; i < 2; i++) {
        furrow_region_begin("first");
        furrow_region_begin("second");
        furrow_region_end("first");
        leaf();
        furrow_region_end("second");
    }
}

static void ended_twice(void)
{
    furrow_region_begin("once");
    furrow_region_end("once");
    furrow_region_end("once");
    furrow_region_end("once");
    leaf();
}

static void never_ended(void)
{
    for (int i = 0; i < 1000; i++)
        start_timer("open");
}

static void nameless(void)
{
    furrow_region_begin(NULL);
    furrow_region_begin("");
    furrow_handle_begin(furrow_region_handle(NULL));
    furrow_counter(NULL, 1);
    furrow_mark(NULL);
    leaf();
    furrow_handle_end(NULL);
    furrow_region_end("");
    furrow_region_end(NULL);
}

static void long_name(void)
{
    static char name[100000];
    memset(name, 'x', sizeof name - 1);
    furrow_region_begin(name);
    furrow_mark(name);
    furrow_region_end(name);
}

NOINLINE static void pauser(void)
{
    furrow_pause();
    furrow_pause();
    leaf();
}

NOINLINE static void resumer(void)
{
    leaf();
    furrow_mark("unseen");
    puts(furrow_get_stack());
    furrow_resume();
    leaf();
}

static void *unseen_thread(void *unused)
{
    leaf();
    return unused;
}

static void pauses(void)
{
    pthread_t thread;
    pauser();
    scoped(0);
    pthread_create(&thread, NULL, unseen_thread, NULL);
    pthread_join(thread, NULL);
    resumer();
    furrow_resume();
    leaf();
}

NOINLINE static double mix(double a, long double b, int depth)
{
    errno = EDOM;
    double sum = depth ? mix(a + 1, b * 2, depth - 1) : (double)(a + b);
    KEEP(0); /* or the recursion would become a loop */
    return sum;
}

/* Deep and long enough to take every slow path. */
static void keeps_errno(void)
{
    for (int i = 0; i < 200; i++) {
        CHECK(mix(0.5, 0, 1000) == 1000.5 && errno == EDOM);
        errno = EILSEQ;
        furrow_region_begin("region");
        furrow_counter("counter", i);
        furrow_mark(furrow_get_stack());
        furrow_pause();
        furrow_resume();
        furrow_region_end("region");
        furrow_region_end("wrong");
        leaf();
        CHECK(errno == EILSEQ);
    }
}

int main(int argc, char **argv)
{
    CHECK(errno == 0);
    number_argument(argc, argv, 0);
    SCENARIO(regions);
    SCENARIO(wrapped_timers);
    SCENARIO(out_of_order);
    SCENARIO(ended_twice);
    SCENARIO(never_ended);
    SCENARIO(nameless);
    SCENARIO(long_name);
    SCENARIO(pauses);
    SCENARIO(keeps_errno);
    return 0;
}
