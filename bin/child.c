#include "child.h"

#include "base/memory.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static bool spawn(pid_t *child, char *const *command, int stream, int pipe_end)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, pipe_end, stream);
    for (int other = STDIN_FILENO; other <= STDERR_FILENO; other++)
        if (other != stream)
            posix_spawn_file_actions_addopen(&actions, other, "/dev/null", O_RDWR, 0);
    bool runs = posix_spawnp(child, command[0], &actions, NULL, command, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return runs;
}

char *child_output(char *const *command, int stream)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return copy_text("");
    pid_t child;
    bool runs = spawn(&child, command, stream, ends[1]);
    close(ends[1]);
    FILE *output = must(fdopen(ends[0], "r"));
    char *text = NULL;
    if (getdelim(&text, &(size_t){}, '\0', output) < 0) {
        free(text);
        text = copy_text("");
    }
    fclose(output);
    if (runs)
        waitpid(child, NULL, 0);
    return text;
}
