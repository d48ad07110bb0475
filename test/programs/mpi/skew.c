/* Preloaded: the clocks run fast by SKEW_PPM, and the date is ahead by SKEW_SECONDS. */
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static int64_t setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

static int64_t true_ns(clockid_t clock)
{
    struct timespec time;
    syscall(SYS_clock_gettime, clock, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    static int64_t start, ppm, seconds;
    int64_t monotonic = true_ns(CLOCK_MONOTONIC);
    if (!start) {
        ppm = setting("SKEW_PPM");
        seconds = setting("SKEW_SECONDS");
        start = monotonic;
    }
    int64_t ns = clock == CLOCK_MONOTONIC ? monotonic : true_ns(clock);
    ns += (monotonic - start) * ppm / 1000000 + (clock == CLOCK_REALTIME) * seconds * 1000000000;
    *time = (struct timespec){ns / 1000000000, ns % 1000000000};
    return 0;
}
