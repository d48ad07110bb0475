/* Starts other programs in each of the usual ways. */
#include "runtime/scenario.h"

#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static char **command;

static void expect_success(pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static void children(void)
{
    pid_t child = fork();
    if (child == 0) {
        close(STDIN_FILENO);
        execvp(*command, command);
        _exit(1);
    }
    expect_success(child);
    child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork): programs do
    if (child == 0) {
        execvp(*command, command);
        _exit(1);
    }
    expect_success(child);
    CHECK(posix_spawnp(&child, *command, NULL, NULL, command, environ) == 0);
    expect_success(child);
    CHECK(system("ls | sort >/dev/null; sh -c 'cat /dev/null'") == 0); // NOLINT(cert-env33-c)
}

static void launches(void)
{
    execvp(*command, command);
    CHECK(!"exec");
}

static void *idle(void *argument)
{
    return argument;
}

static void works_then_launches(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, idle, NULL) == 0 && pthread_join(thread, NULL) == 0);
    CHECK(execl("/no/such/program", "program", NULL) != 0);
    CHECK(pthread_create(&thread, NULL, idle, NULL) == 0 && pthread_join(thread, NULL) == 0);
    launches();
}

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    command = argv + 2;
    SCENARIO(children);
    SCENARIO(launches);
    SCENARIO(works_then_launches);
    return 0;
}
