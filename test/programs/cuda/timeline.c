/* Programs for the stand-in: all kinds of work, and all that can go wrong with its records. */
#include "runtime/scenario.h"
#include "stand_in.h"

#include <furrow.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

static const struct kernel stencil = {"_Z7stencilIdEvPT_i", 2000, 400, 256, 40, 4096, 0};
static const struct kernel brief = {"brief", 20, 400, 256, 16, 0, 0};

NOINLINE static void upload(void)
{
    gpu_malloc(3000000);
    gpu_malloc(1000000);
    gpu_copy(PAGEABLE_UPLOAD, 4000000);
    gpu_memset(0, 4096);
    gpu_synchronize();
}

NOINLINE static void solve(void)
{
    gpu_catch_up();
    gpu_think(50000); /* so that these are launched before they start, whatever the load */
    for (int i = 0; i < 3; i++)
        gpu_launch(7, &stencil);
    gpu_copy_async(8, DOWNLOAD, 10000000);
    gpu_copy_async(8, ON_DEVICE, 2000000);
    gpu_copy_async(8, TO_PEER, 3000000);
    gpu_launch_through_driver(7, &brief);
    gpu_synchronize();
}

NOINLINE static void tour(void)
{
    upload();
    solve();
    gpu_free(3000000);
    gpu_synchronize();
}

NOINLINE static void graphs(void)
{
    const struct kernel nodes[] = {stencil, brief, {"=\"a\",\x1b\xff", 500, 400, 256, 16, 0, 0}};
    for (int i = 0; i < 4; i++)
        gpu_launch_graph(7, nodes, 3);
    gpu_synchronize();
}

NOINLINE static void *drive(void *device)
{
    gpu_use((int)(long)device);
    for (long i = 0; i < 100 * ((long)device + 1); i++)
        gpu_launch(7, &brief);
    gpu_synchronize();
    return NULL;
}

NOINLINE static void threads(void)
{
    pthread_t drivers[2];
    for (long i = 0; i < 2; i++)
        pthread_create(&drivers[i], NULL, drive, (void *)i);
    for (long i = 0; i < 2; i++)
        pthread_join(drivers[i], NULL);
}

/* Prints each kernel's stream, start and end. A reset makes the tool flush. */
NOINLINE static void scattered(void)
{
    unsigned seed = 1;
    for (int i = 0; i < 600; i++) {
        struct kernel kernel = brief;
        kernel.us = 1 + rand_r(&seed) % (i % 50 ? 40 : 2000);
        int stream = rand_r(&seed) % 3, start = 50 * i + rand_r(&seed) % 300;
        gpu_launch_at(stream, &kernel, start);
        printf("%d %d %.0f\n", stream, start, start + kernel.us);
        if (i % 100 == 99)
            gpu_reset();
    }
}

NOINLINE static void spoiled(void)
{
    gpu_launch(7, &brief);
    gpu_launch_with_times(&stencil, 0, 0);
    gpu_launch_with_times(&stencil, 0, 1000);
    gpu_launch_with_times(&stencil, 2000, 1000);
    gpu_launch_with_times(&stencil, 1000, 1UL << 50);
    gpu_drop(1000);
    gpu_synchronize();
    gpu_launch(7, &(struct kernel){"outlives_the_program", 1e9, 400, 256, 16, 0, 0});
    gpu_leave_incomplete_record();
}

NOINLINE static void goes_on(void)
{
    gpu_launch(7, &stencil);
}

NOINLINE static void fails(void)
{
    gpu_launch(7, &brief);
    gpu_synchronize();
    gpu_fail("it fell off the bus");
    goes_on();
}

/* More polls than the table of origins has room for, while the kernel's record is pending. */
NOINLINE static void polls(void)
{
    gpu_launch(7, &(struct kernel){"awaited", 400000, 400, 256, 16, 0, 0});
    for (int i = 0; i < 300000; i++)
        gpu_query(7);
    gpu_synchronize();
    CHECK(gpu_query(7));
}

/* Every launch has another grid, and every 500th another stream. Prints the peak memory twice. */
NOINLINE static void endless(void)
{
    struct kernel kernel = {"varied", 1, 0, 256, 16, 0, 0};
    for (int i = 1; i <= 500000; i++) {
        kernel.blocks = 2 * i;
        gpu_launch(i / 500, &kernel);
        if (i % 1000 == 0)
            gpu_synchronize();
        struct rusage usage;
        if (i % 250000 == 0 && getrusage(RUSAGE_SELF, &usage) == 0)
            printf("%ld\n", usage.ru_maxrss);
    }
}

NOINLINE static void straggler(void)
{
    for (int i = 0; i < 140000; i++)
        gpu_launch_at(7, &(struct kernel){"early", 1, 400, 256, 16, 0, 0}, 100 + 2 * i);
    gpu_reset();
    gpu_launch_at(7, &brief, 10);
}

NOINLINE static void paused(void)
{
    gpu_launch(7, &brief);
    furrow_pause();
    gpu_launch(7, &stencil);
    furrow_resume();
    gpu_synchronize();
}

NOINLINE static void lingers(void)
{
    gpu_launch(7, &brief);
    gpu_synchronize();
    sleep(1);
    raise(SIGKILL);
}

NOINLINE static void resets(void)
{
    gpu_launch(7, &brief);
    gpu_reset();
    abort();
}

NOINLINE static void in_child(void)
{
    gpu_call("cudaGetLastError");
}

NOINLINE static void forks(void)
{
    gpu_launch(7, &brief);
    gpu_synchronize();
    if (fork() == 0) {
        in_child();
        exit(0);
    }
    wait(NULL);
    gpu_launch(7, &brief);
    gpu_synchronize();
}

NOINLINE static void idles(void)
{
    gpu_call("cudaGetDeviceCount");
}

#ifdef WITH_MPI
/* Rank 0 has no GPU work, and the others meet their kernels in different orders. */
NOINLINE static void ranks(void)
{
    int rank, shared = 0;
    MPI_Win window;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Win_create(&shared, sizeof shared, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_free(&window);
    for (int i = 0; rank && i < 20; i++) {
        gpu_launch(7,
                   (i + rank) % 2 ? &brief : &(struct kernel){"narrow", 9000, 10, 256, 16, 0, 0});
        gpu_synchronize();
        gpu_think(1000);
    }
    if (rank)
        gpu_copy(DOWNLOAD, 1000 * (size_t)rank);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}
#endif

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    gpu_start();
    SCENARIO(tour);
    SCENARIO(graphs);
    SCENARIO(threads);
    SCENARIO(scattered);
    SCENARIO(spoiled);
    SCENARIO(fails);
    SCENARIO(polls);
    SCENARIO(endless);
    SCENARIO(straggler);
    SCENARIO(paused);
    SCENARIO(lingers);
    SCENARIO(resets);
    SCENARIO(forks);
    SCENARIO(idles);
#ifdef WITH_MPI
    SCENARIO(ranks);
#endif
    return 0;
}
