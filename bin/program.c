#include "program.h"

#include "base/memory.h"
#include "symbols/elf_file.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool is_executable(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

/* mpirun looks in the working directory last, and so does this. */
static char *find_program(const char *name)
{
    if (strchr(name, '/'))
        return is_executable(name) ? copy_text(name) : NULL;
    const char *next = getenv("PATH");
    for (next = next ? next : "/usr/bin:/bin";; next += *next == ':') {
        int length = (int)strcspn(next, ":");
        char *path = format_text("%.*s/%s", length ? length : 1, length ? next : ".", name);
        if (is_executable(path))
            return path;
        free(path);
        if (!*next)
            return NULL;
        next += length;
    }
}

static bool gains_privileges(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 &&
           ((file.st_mode & S_ISUID && file.st_uid != getuid()) ||
            (file.st_mode & S_ISGID && file.st_gid != getgid()) ||
            (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0));
}

static char *find_loader(Elf *elf)
{
    size_t size;
    const char *bytes = elf_rawfile(elf, &size);
    GElf_Phdr header;
    for (int i = 0; bytes && gelf_getphdr(elf, i, &header); i++)
        if (header.p_type == PT_INTERP && header.p_offset < size)
            return must(strndup(bytes + header.p_offset, size - header.p_offset));
    return NULL;
}

static bool calls_hooks(Elf *elf)
{
    static const char hook[] = "__cyg_profile_func_enter";
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
            continue;
        Elf_Data *names = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
        return names && names->d_buf && memmem(names->d_buf, names->d_size, hook, sizeof hook);
    }
    return false;
}

/* libmpi.so.40, libmpich.so.12, libmpi_cray.so.12; but not libmpir.so.23, nor libmpiwrap.so. */
static bool names_mpi(const char *file)
{
    static const char *const starts[] = {"libmpi.", "libmpich.", "libmpi_", "libmpich_"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(file, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

/* The shortest name is that of the C library, which the other bindings add to. */
static void read_libraries(struct program *program, FILE *list)
{
    char file[256];
    while (fscanf(list, " %255s%*[^\n]", file) == 1) {
        program->calls_furrow |= strncmp(file, "libfurrow", strlen("libfurrow")) == 0;
        if (names_mpi(file) &&
            (!program->mpi_library || strlen(file) < strlen(program->mpi_library))) {
            free(program->mpi_library);
            program->mpi_library = copy_text(file);
        }
    }
}

/* Only the program's own loader knows what it would load. It runs none of that code here. */
static void ask_loader(struct program *program, char *loader)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    char *path = realpath(program->path, NULL); /* for $ORIGIN */
    pid_t child;
    bool runs = path && posix_spawn(&child, loader, &actions, NULL,
                                    (char *[]){loader, "--list", path, NULL}, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    free(path);
    close(ends[1]);
    FILE *list = must(fdopen(ends[0], "r"));
    read_libraries(program, list);
    fclose(list);
    if (runs)
        waitpid(child, NULL, 0);
}

bool program_inspect(struct program *program, const char *name, struct error *error)
{
    *program = (struct program){.path = find_program(name)};
    if (!program->path)
        return fail(error, "cannot run %s: there is no such executable file", name);
    Elf *elf = elf_file_open(program->path, error);
    if (!elf)
        return true; /* A script: what it starts inherits the libraries. */
    char *loader = find_loader(elf);
    program->calls_furrow = calls_hooks(elf);
    elf_end(elf);
    if (!loader)
        return fail(error,
                    "%s is linked statically, so Furrow cannot be preloaded into it. Link "
                    "it dynamically, or with libfurrow.a",
                    name);
    bool is_privileged = gains_privileges(program->path);
    if (!is_privileged)
        ask_loader(program, loader);
    free(loader);
    return !is_privileged ||
           fail(error,
                "%s is setuid, setgid or has capabilities, so the loader would not preload "
                "Furrow into it. Run a plain copy",
                name);
}

void program_free(struct program *program)
{
    free(program->path);
    free(program->mpi_library);
}
