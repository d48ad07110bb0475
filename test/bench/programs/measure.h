/* A benchmark program ends by printing "name value" lines, which the harness reads. */
#ifndef MEASURE_H
#define MEASURE_H

#include <stdio.h>
#include <string.h>
#include <time.h>

#define UNTRACED __attribute__((no_instrument_function))

/* A real call, which the compiler can neither inline nor drop. */
#define CALLED __attribute__((noinline))
#define KEEP_CALL() __asm__ volatile("")

UNTRACED static inline double now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

UNTRACED static inline void print_measurements(double start_ns, long calls)
{
    printf("ns_per_call %f\n", (now_ns() - start_ns) / (double)calls);
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        return;
    char line[256];
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            printf("peak_kib %s", line + 6);
    fclose(status);
}

#endif
