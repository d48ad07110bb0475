/* This file and other_twin.c each have a static function called step. */
#include <signal.h>

void other(void);

static void step(void)
{
}

int main(int argc, char **argv)
{
    (void)argv;
    step();
    other();
    if (argc > 1)
        raise(SIGKILL);
    return 0;
}
