#include "scenario.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static long count;
static char *self;

NOINLINE static void before(void)
{
    KEEP(0);
}

NOINLINE static void after(void)
{
    KEEP(1);
}

NOINLINE static void in_child(void)
{
    KEEP(2);
}

UNSEEN static void wait_for_child(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void forks(void)
{
    before();
    for (int way = 0; way < 3; way++) {
        pid_t child = way == 2 ? (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : fork();
        if (child == 0) {
            for (int i = 0; i <= way; i++)
                in_child();
            if (way == 0)
                return;
            _exit(0);
        }
        wait_for_child(child);
    }
    after();
}

static void child_outlives_parent(void)
{
    int ready[2];
    int parent[2];
    char byte;
    CHECK(pipe(ready) == 0 && pipe(parent) == 0);
    if (fork() == 0) {
        close(parent[1]);
        in_child();
        close(ready[1]);
        CHECK(read(parent[0], &byte, 1) == 0);
        after();
        exit(0);
    }
    close(ready[1]);
    CHECK(read(ready[0], &byte, 1) == 0);
}

static void killed_after_its_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        in_child();
        exit(0);
    }
    wait_for_child(child);
    raise(SIGKILL);
}

static void starts_others(void)
{
    before();
    pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (child == 0) {
        execl("/bin/true", "true", NULL);
        _exit(1);
    }
    wait_for_child(child);
    char command[4200];
    snprintf(command, sizeof command, "%s after", self);
    CHECK(system(command) == 0);
    after();
}

static void replaces_itself(void)
{
    before();
    execl(self, self, "after", NULL);
}

static void on_child(int signal)
{
    KEEP(signal);
    _exit(42);
}

static void watches_children(void)
{
    signal(SIGCHLD, count ? SIG_IGN : on_child);
    CHECK(wait(NULL) < 0);
}

/* Its own files take every number that Furrow's had, and that of stderr. */
static void closes_everything(void)
{
    for (long i = 0; i < count; i++)
        before();
    CHECK(open("/dev/null", O_RDONLY) == 3);
    CHECK(mkdir("elsewhere", 0777) == 0 && chdir("elsewhere") == 0);
    closefrom(2);
    while (open("data", O_WRONLY | O_CREAT, 0666) < 1000)
        continue;
    for (long i = 0; i < count; i++)
        after();
}

static void uses_up_descriptors(void)
{
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}) == 0);
    while (open("/dev/null", O_RDONLY) >= 0)
        continue;
    after();
}

int main(int argc, char **argv)
{
    self = argv[0];
    count = number_argument(argc, argv, 0);
    SCENARIO(forks);
    SCENARIO(child_outlives_parent);
    SCENARIO(killed_after_its_child);
    SCENARIO(starts_others);
    SCENARIO(replaces_itself);
    SCENARIO(watches_children);
    SCENARIO(closes_everything);
    SCENARIO(uses_up_descriptors);
    SCENARIO(after);
    return 0;
}
