/* What the monitor samples of its own process. */
#include "finish/sampler.h"

#include "base/kernel.h"
#include "base/memory.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

static struct {
    clockid_t cpu_clock;
    bool has_cpu_clock;
    char *memory_path, *thread_memory_paths;
    int io; /* kept open: once the main thread has ended, only root may open it */
    int journal_files[2];
    bool has_written;
    double written;
} watched;

void watch_process(pid_t pid, int log, int live)
{
    char *io_path = format_text("/proc/%d/io", pid);
    watched.has_cpu_clock = clock_getcpuclockid(pid, &watched.cpu_clock) == 0;
    watched.memory_path = format_text("/proc/%d/statm", pid);
    watched.thread_memory_paths = format_text("/proc/%d/task/*/statm", pid);
    watched.io = open(io_path, O_RDONLY);
    watched.journal_files[0] = log;
    watched.journal_files[1] = live;
    free(io_path);
}

static uint64_t read_resident_pages(const char *path)
{
    char text[128];
    read_small_file(path, text, sizeof text);
    return number_after(text, " ");
}

/* After pthread_exit() in main, only the other threads have the memory. */
static uint64_t resident_pages(void)
{
    uint64_t pages = read_resident_pages(watched.memory_path);
    if (pages)
        return pages;
    glob_t threads = {};
    glob(watched.thread_memory_paths, GLOB_NOSORT, NULL, &threads);
    for (size_t i = 0; !pages && i < threads.gl_pathc; i++)
        pages = read_resident_pages(threads.gl_pathv[i]);
    globfree(&threads);
    return pages;
}

static double journal_bytes_on_disk(void)
{
    double bytes = 0;
    for (size_t i = 0; i < COUNT_OF(watched.journal_files); i++) {
        struct stat file;
        struct statfs system;
        if (fstat(watched.journal_files[i], &file) == 0 &&
            fstatfs(watched.journal_files[i], &system) == 0 && system.f_type != TMPFS_MAGIC)
            bytes += (double)file.st_size;
    }
    return bytes;
}

/* The kernel counts the journal as the program's. A total must not fall as that is taken off. */
static void sample_disk(void)
{
    char text[512] = "";
    if (pread(watched.io, text, sizeof text - 1, 0) <= 0)
        return;
    double written = (double)number_after(text, "\nwrite_bytes:") - journal_bytes_on_disk();
    watched.written = watched.has_written ? MAX(watched.written, written) : written;
    watched.has_written = true;
    sampler_put("Disk read", "B", SERIES_TOTAL, (double)number_after(text, "\nread_bytes:"));
    sampler_put("Disk written", "B", SERIES_TOTAL, watched.written);
}

void sample_process(void)
{
    struct timespec cpu;
    if (watched.has_cpu_clock && clock_gettime(watched.cpu_clock, &cpu) == 0)
        sampler_put("CPU use", "%", SERIES_SHARE, (double)cpu.tv_sec + (double)cpu.tv_nsec / 1e9);
    uint64_t pages = resident_pages();
    if (pages)
        sampler_put("Resident memory", "B", SERIES_LEVEL, (double)(pages * getpagesize()));
    sample_disk();
}
