#include "trace/progress.h"

#include "base/text.h"

#include <pthread.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define FIRST_AFTER_MS 1000
#define EVERY_MS 200
#define WIPE_LINE "\r\033[K"

static struct {
    pthread_mutex_t lock;
    const char *stage;
    uint64_t total, done, due_ms;
    bool wanted, yielded, shown;
} progress = {.lock = PTHREAD_MUTEX_INITIALIZER};

static uint64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

void progress_begin(const char *stage, uint64_t total)
{
    if (!progress.wanted)
        progress.due_ms = now_ms() + FIRST_AFTER_MS;
    progress.wanted = !progress.yielded && isatty(STDERR_FILENO);
    progress.stage = stage;
    progress.total = total;
    progress.done = 0;
}

static void show(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if (foreground > 0 && foreground != getpgrp())
        return;
    if (progress.done < progress.total)
        fprintf(stderr, WIPE_LINE "furrow: %s, %u%%", progress.stage,
                (unsigned)(100.0 * (double)progress.done / (double)progress.total));
    else
        fprintf(stderr, WIPE_LINE "furrow: %s, %s so far", progress.stage,
                format_count(NUMBER_TEXT, progress.done));
    progress.shown = true;
}

void progress_add(uint64_t done)
{
    if (!progress.wanted)
        return;
    pthread_mutex_lock(&progress.lock);
    progress.done += done;
    uint64_t now = now_ms();
    if (now >= progress.due_ms) {
        progress.due_ms = now + EVERY_MS;
        show();
    }
    pthread_mutex_unlock(&progress.lock);
}

void progress_end(void)
{
    if (progress.shown)
        fputs(WIPE_LINE, stderr);
    progress.wanted = progress.yielded = progress.shown = false;
}

void progress_yield_to(int output)
{
    struct stat status;
    if (isatty(output) || fstat(output, &status) != 0 || S_ISFIFO(status.st_mode) ||
        S_ISSOCK(status.st_mode)) {
        progress_end();
        progress.yielded = true;
    }
}
