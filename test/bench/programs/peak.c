/* peak PROGRAM ARGS: prints the peak resident size of the largest process that the program starts,
 * itself included, and the processor time of them all. Python cannot measure this: its children
 * inherit its own, larger, peak. */
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double milliseconds(struct timeval time)
{
    return (double)time.tv_sec * 1e3 + (double)time.tv_usec / 1e3;
}

int main(int argc, char **argv)
{
    if (argc < 2 || prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        return 2;
    pid_t child = fork();
    if (child == 0) {
        execv(argv[1], argv + 1);
        _exit(127);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return 2;
    while (wait(NULL) > 0)
        continue;
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    printf("largest_kib %ld\n", usage.ru_maxrss);
    printf("cpu_ms %f\n", milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime));
    return status != 0;
}
