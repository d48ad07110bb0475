/* Usage: flaws NAME [cured]. Each function has one flaw, or with `cured` none. Prints the
 * simulated microseconds that it took. */
#include "runtime/scenario.h"
#include "stand_in.h"

static bool cured;
static const struct kernel sound = {"sound", 1000, 2000, 256, 32, 0, 0};

static void repeat(struct kernel kernel, int times)
{
    for (int i = 0; i < times; i++)
        gpu_launch(1, &kernel);
}

/* A cure gains all that the hardware could give. */
NOINLINE static void small_grid(void)
{
    repeat((struct kernel){"narrow", cured ? 200 : 1000, cured ? 100 : 20, 256, 32, 0, 0}, 100);
}

NOINLINE static void occupancy_registers(void)
{
    repeat((struct kernel){"hungry", cured ? 250 : 1000, 2000, 256, cured ? 32 : 128, 0, 0}, 100);
}

NOINLINE static void occupancy_shared_memory(void)
{
    repeat((struct kernel){"tiled", cured ? 125 : 1000, 2000, 256, 32, cured ? 8192 : 98304, 0},
           100);
}

NOINLINE static void spills(void)
{
    repeat((struct kernel){"spilling", cured ? 300 : 1000, 2000, 256, 32, 0, cured ? 0 : 512}, 100);
}

NOINLINE static void tiny_launches(void)
{
    repeat((struct kernel){"tiny", cured ? 10000 : 2, 2000, 256, 32, 0, 0}, cured ? 1 : 25000);
}

NOINLINE static void pageable_copies(void)
{
    for (int i = 0; i < 10; i++)
        gpu_copy(cured ? UPLOAD : PAGEABLE_UPLOAD, 40000000);
}

NOINLINE static void small_copies(void)
{
    for (int i = 0; i < (cured ? 1 : 15000); i++)
        gpu_copy(UPLOAD, cured ? 15000 * 256 : 256);
}

NOINLINE static void no_overlap(void)
{
    for (int i = 0; i < 50; i++) {
        gpu_copy_async(cured ? 2 : 1, UPLOAD, 8000000);
        gpu_launch(1, &sound);
    }
}

/* The host's work between the launches could have run beside the kernels. */
NOINLINE static void needless_sync(void)
{
    for (int i = 0; i < 70; i++) {
        gpu_launch(1, &sound);
        if (!cured)
            gpu_synchronize();
        gpu_think(500);
    }
}

NOINLINE static void allocation_in_loop(void)
{
    for (int i = 0; i < 250; i++) {
        if (!cured || i == 0)
            gpu_malloc(1 << 20);
        gpu_launch(1, &(struct kernel){"step", 20, 2000, 256, 32, 0, 0});
        if (!cured || i == 249)
            gpu_free(1 << 20);
    }
}

/* All that looks like a flaw, and is none. */
NOINLINE static void innocent(void)
{
    struct kernel tiny[20];
    for (int i = 0; i < 20; i++)
        tiny[i] = (struct kernel){"in_graph", 5, 2000, 256, 32, 0, 0};
    for (int i = 0; i < 50; i++)
        gpu_malloc(1 << 20); /* all are held */
    for (int i = 0; i < 200; i++)
        gpu_launch_graph(1, tiny, 20);
    for (int i = 0; i < 400; i++)
        gpu_launch(i % 10, &(struct kernel){"side_by_side", 1000, 20, 256, 32, 0, 0});
    repeat((struct kernel){"one_wave", 1000, 200, 256, 128, 0, 0}, 10);
    for (int i = 0; i < 20; i++) {
        gpu_launch(1, &sound);
        gpu_copy_async(1, DOWNLOAD, 8);
        gpu_synchronize(); /* for that result */
        gpu_think(500);
    }
}

NOINLINE static void managed(void)
{
    gpu_call("cudaMallocManaged");
    needless_sync();
}

NOINLINE static void two_flaws(void)
{
    repeat((struct kernel){"spilling", 1000, 2000, 256, 32, 0, 512}, 30);
    small_grid();
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    cured = argc > 2;
    gpu_start();
    SCENARIO(small_grid);
    SCENARIO(occupancy_registers);
    SCENARIO(occupancy_shared_memory);
    SCENARIO(spills);
    SCENARIO(tiny_launches);
    SCENARIO(pageable_copies);
    SCENARIO(small_copies);
    SCENARIO(no_overlap);
    SCENARIO(needless_sync);
    SCENARIO(allocation_in_loop);
    SCENARIO(innocent);
    SCENARIO(managed);
    SCENARIO(two_flaws);
    gpu_synchronize();
    printf("%.0f\n", gpu_now_us());
    return 0;
}
