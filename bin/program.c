#include "program.h"

#include "base/memory.h"
#include "child.h"
#include "libraries.h"
#include "symbols/elf_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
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

static bool has_weak_mpi_symbol(Elf *elf)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
            continue;
        for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (GELF_ST_BIND(symbol.st_info) == STB_WEAK && symbol.st_shndx == SHN_UNDEF && name &&
                strncasecmp(name, "MPI_", strlen("MPI_")) == 0)
                return true;
        }
    }
    return false;
}

/* The shortest name is that of the C library, which the other bindings add to. */
static void read_libraries(struct program *program, char *list)
{
    char file[256];
    while (list && sscanf(strsep(&list, "\n"), " %255s", file) == 1) {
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
    char *path = realpath(program->path, NULL); /* for $ORIGIN */
    if (!path)
        return;
    char *list = child_output((char *[]){loader, "--list", path, NULL}, STDOUT_FILENO);
    read_libraries(program, list);
    free(list);
    free(path);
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
    program->probes_for_mpi = has_weak_mpi_symbol(elf);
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
