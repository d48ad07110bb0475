/* Three phases of `count` calls each, for the limits on the timeline. */
#include "scenario.h"

#include <fcntl.h>
#include <unistd.h>

static long count;

#define PHASE(name)                        \
    NOINLINE static void name##_step(void) \
    {                                      \
        KEEP(0);                           \
    }                                      \
    NOINLINE static void name(void)        \
    {                                      \
        for (long i = 0; i < count; i++)   \
            name##_step();                 \
    }

PHASE(early)
PHASE(middle)
PHASE(late)

static void hurried(void)
{
    early();
    middle();
    late();
}

static void paced(void)
{
    early();
    usleep(600000);
    middle();
    usleep(600000);
    late();
}

static void killed(void)
{
    hurried();
    _exit(0);
}

NOINLINE static void new_paths(int depth)
{
    if (depth)
        new_paths(depth - 1);
    KEEP(0);
}

static void fills_the_disk(void)
{
    static char block[4096];
    early();
    int file = open("disk/filler", O_WRONLY | O_CREAT, 0666);
    while (write(file, block, sizeof block) > 0)
        continue;
    middle();
    new_paths(3000);
    late();
}

int main(int argc, char **argv)
{
    count = number_argument(argc, argv, 0);
    SCENARIO(hurried);
    SCENARIO(paced);
    SCENARIO(killed);
    SCENARIO(fills_the_disk);
    return 0;
}
