#include "library.h"

#include "base/error.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct sentinels sentinels[BINDING_COUNT] = {
    [BINDING_C] = {MPI_IN_PLACE, MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE}};

static const char *file_holding(const void *address)
{
    Dl_info found;
    return dladdr(address, &found) && found.dli_fname ? basename(found.dli_fname) : "";
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void *find_in(void *scope, const char *symbol)
{
    void *found = dlsym(scope, symbol);
    for (struct link_map *next = _r_debug.r_map; next && !found; next = next->l_next) {
        void *library = starts_with(basename(next->l_name), "libmpi")
                            ? dlopen(next->l_name, RTLD_LAZY | RTLD_NOLOAD)
                            : NULL;
        /* It stays open if it is used, as its addresses are kept. */
        found = library ? dlsym(library, symbol) : NULL;
        if (library && !found)
            dlclose(library);
    }
    dlerror();
    return found;
}

void *library_find(const char *symbol)
{
    return find_in(RTLD_DEFAULT, symbol);
}

void *library_find_either(const char *symbol, const char *wrapped_symbol)
{
    void *found = library_find(symbol);
    return found ? found : find_in(RTLD_NEXT, wrapped_symbol);
}

void *library_require(const char *symbol)
{
    void *found = library_find(symbol);
    if (found)
        return found;
    dprintf(STDERR_FILENO,
            "furrow: no shared library of this program has %s. Link it with MPI's compiler "
            "wrapper and `pkg-config --libs furrow-mpi`, or if it is to run without MPI, use "
            "`furrow run --mpi=none`\n",
            symbol);
    _exit(EXIT_CANNOT);
}

/* MPIs that descend from MPICH share its interface, and show that by the number in their name. */
bool library_fits(void)
{
    static enum { UNKNOWN, FITS, DIFFERS } verdict;
    if (OBSERVE(verdict) != UNKNOWN)
        return OBSERVE(verdict) == FITS;
    const void *init = library_find("PMPI_Init");
    if (!init) /* stubs for a serial build */
        return false;
    const char *file = file_holding(init);
    const char *number = strstr(file, ".so.");
    bool is_open_mpi = library_find("ompi_mpi_comm_world");
    bool fits = is_open_mpi == (strcmp(MPI_FAMILY, "openmpi") == 0) &&
                (!number || strtol(number + strlen(".so."), NULL, 10) == MPI_ABI_NUMBER);
    if (__atomic_exchange_n(&verdict, fits ? FITS : DIFFERS, __ATOMIC_ACQ_REL) == UNKNOWN && !fits)
        dprintf(STDERR_FILENO,
                "furrow: MPI is not recorded: these wrappers are for " MPI_TITLE ", but the "
                "program uses %s. `furrow run --help` lists those that are installed\n",
                file);
    return fits;
}

static bool is_mpi_file(const char *file)
{
    static const char *const starts[] = {"libmpi", "libopen-", "libmca_", "mca_", "libfurrow"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (starts_with(file, starts[i]))
            return true;
    return false;
}

/* A callback that ends in `return MPI_Comm_free(...)` may jump there, and so leave the return
 * address of MPI's call through its pointer. MPI calls its own functions by name. */
static bool follows_callback(const void *code)
{
#ifdef __x86_64__
    const uint8_t *end = code;
    bool is_by_name = end[-5] == 0xe8 || (end[-6] == 0xff && end[-5] == 0x15); /* or by the GOT */
    return !is_by_name && strcmp(file_holding(code), file_holding(PMPI(Init))) == 0;
#else
    (void)code;
    return false;
#endif
}

uintptr_t library_answers[KEPT_ANSWERS];

uintptr_t library_answer(const void *code)
{
    return (uintptr_t)code << 1 | (is_mpi_file(file_holding(code)) && !follows_callback(code));
}

static const void *value_of(const char *pointer_variable)
{
    const void *const *variable = library_find(pointer_variable);
    return variable ? *variable : NULL;
}

static struct sentinels find_sentinels(enum binding binding)
{
    const void *in_place = library_find("mpi_fortran_in_place_"); /* Open MPI */
    if (!in_place && binding != BINDING_FORTRAN)
        return (struct sentinels){library_find("MPIR_F08_MPI_IN_PLACE"),
                                  library_find("MPIR_F08_MPI_STATUS_IGNORE_OBJ"),
                                  library_find("MPIR_F08_MPI_STATUSES_IGNORE_OBJ")};
    /* MPICH learns their addresses only inside the first call from Fortran. */
    void (*learn_addresses)(void) = (void (*)(void))library_find("mpirinitf_");
    if (learn_addresses)
        learn_addresses();
    return (struct sentinels){in_place ? in_place : value_of("MPIR_F_MPI_IN_PLACE"),
                              value_of("MPI_F_STATUS_IGNORE"), value_of("MPI_F_STATUSES_IGNORE")};
}

void library_find_sentinels(enum binding binding)
{
    if (binding != BINDING_C && !sentinels[binding].in_place)
        sentinels[binding] = find_sentinels(binding);
}

/* A preloaded runtime waits for its first event. An MPI program is timed from its start. */
__attribute__((constructor)) static void start_with_mpi(void)
{
    if (library_find("PMPI_Init"))
        furrow_wrapper_is_recording();
}
