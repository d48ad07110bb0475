#include "libraries.h"

#include "base/memory.h"
#include "wrappers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct wrapper wrappers[] = {BUILD_MPI_WRAPPERS{}};

/* libmpi.so.40, libmpich.so.12, libmpi_cray.so.12; but not libmpir.so.23, nor libmpiwrap.so. */
bool names_mpi(const char *file)
{
    static const char *const starts[] = {"libmpi.", "libmpich.", "libmpi_", "libmpich_"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(file, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

const struct wrapper *wrapper_for_library(const char *file)
{
    const char *number = strstr(file, ".so.");
    for (const struct wrapper *wrapper = wrappers; wrapper->name; wrapper++)
        if (wrapper->abi_number == (number ? strtol(number + strlen(".so."), NULL, 10) : 0))
            return wrapper;
    fprintf(stderr,
            "furrow: MPI is not recorded: the program uses %s, for which this Furrow has no "
            "wrappers. Build it with that MPI's mpicc in PATH\n",
            file);
    return NULL;
}

char *library_directory(struct error *error)
{
    char *command = realpath("/proc/self/exe", NULL);
    if (!command) {
        fail(error, "cannot find where Furrow is installed: /proc/self/exe: %m");
        return NULL;
    }
    *strrchr(command, '/') = '\0';
    char *path = format_text("%s/" BUILD_BINDIR_TO_LIBDIR, command);
    char *directory = realpath(path, NULL);
    if (!directory)
        fail(error, "cannot find Furrow's libraries: %s: %m", path);
    free(path);
    free(command);
    return directory;
}
