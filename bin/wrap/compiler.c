#include "compiler.h"

#include "../child.h"
#include "../libraries.h"
#include "base/memory.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *ask(const struct job *job, char *const *question, char *const *more, int stream)
{
    struct words command = {};
    words_add_all(&command, job->compiler.list);
    words_add_all(&command, job->target.list);
    words_add_all(&command, question);
    words_add_all(&command, more);
    char *answer = child_output(command.list, stream);
    words_free(&command);
    return answer;
}

struct compiler compiler_identify(const struct job *job, const char *probe)
{
    char *names = ask(job, (char *[]){"-E", (char *)probe, NULL}, NULL, STDOUT_FILENO);
    struct compiler compiler = {
        .is_gcc = strstr(names, "furrow_is_gcc,"),
        .is_clang = strstr(names, "furrow_is_clang,"),
        .is_nvcc = strstr(names, "furrow_is_nvcc,"),
        .has_return_hook = strstr(names, "furrow_has_return_hook,"),
        .is_32_bit = strstr(names, "furrow_is_32_bit,"),
    };
    free(names);
    return compiler;
}

/* As the linker does. The real path has the library's version. */
static char *find_in_directories(char *const *linker, const char *file)
{
    char *found = NULL;
    for (; *linker && !found; linker++) {
        if (strncmp(*linker, "-L", 2) != 0)
            continue;
        char *path = format_text("%s/%s", *linker + 2, file);
        found = realpath(path, NULL);
        free(path);
    }
    return found;
}

static char *resolve_if_mpi(char *const *linker, const char *word)
{
    if (strncmp(word, "-l", 2) != 0)
        return names_mpi(basename(word)) ? realpath(word, NULL) : NULL;
    char *file = word[2] == ':' ? copy_text(word + 3) : format_text("lib%s.so", word + 2);
    char *found = names_mpi(file) ? find_in_directories(linker, file) : NULL;
    free(file);
    return found;
}

/* The shortest name is that of the C library, which the other bindings add to. */
static void look_for_mpi(const char *line, char **shortest)
{
    char **linker = buildargv(line);
    for (char **word = linker; *word; word++) {
        char *found = resolve_if_mpi(linker, *word);
        if (found && (!*shortest || strlen(basename(found)) < strlen(basename(*shortest)))) {
            free(*shortest);
            *shortest = found;
        } else {
            free(found);
        }
    }
    freeargv(linker);
}

/* With -###, a compiler prints the linker's command line, with all that an MPI compiler added. */
char *compiler_find_mpi(const struct job *job, const struct compiler *compiler, const char *probe)
{
    char *question[] = {"-nodlink", "-Xcompiler", "-###", (char *)probe, "-o", "/dev/null", NULL};
    char *commands =
        ask(job, question + (compiler->is_nvcc ? 0 : 2), job->libraries.list, STDERR_FILENO);
    char *found = NULL;
    for (char *rest = commands; rest;)
        look_for_mpi(strsep(&rest, "\n"), &found);
    free(commands);
    return found;
}
