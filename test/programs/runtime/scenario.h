/* A test program holds several scenarios, and its first argument picks one. */
#ifndef SCENARIO_H
#define SCENARIO_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNSEEN __attribute__((no_instrument_function))
#define NOINLINE __attribute__((noinline))
#define KEEP(value) __asm__ volatile("" : : "g"(value) : "memory")
#define CHECK(condition) check(!!(condition), #condition)
#define SCENARIO(name)               \
    if (strcmp(argv[1], #name) == 0) \
    name()

UNSEEN static inline void check(int holds, const char *condition)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", condition);
        _Exit(99);
    }
}

UNSEEN static inline long number_argument(int argc, char **argv, long otherwise)
{
    CHECK(argc > 1);
    return argc > 2 ? strtol(argv[2], NULL, 10) : otherwise;
}

/* Tells the test that the program has come this far, and waits for a line or the end of input. */
UNSEEN static inline void wait_for_test(void)
{
    puts("ready");
    fflush(stdout);
    getchar();
}

#endif
