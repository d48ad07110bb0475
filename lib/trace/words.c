/* Words for OTF2's enumerations, which libotf2 does not export. */
#include "base/memory.h"
#include "trace/events.h"

/* clang-format off */
static const char *const switches[] = {NULL, "on", "off"};
static const char *const locks[] = {"exclusive", "shared"};
static const char *const io_modes[] = {"read", "write", "flush"};
static const char *const collectives[] = {
    "barrier", "bcast", "gather", "gatherv", "scatter", "scatterv", "allgather", "allgatherv",
    "alltoall", "alltoallv", "alltoallw", "allreduce", "reduce", "reduce_scatter", "scan", "exscan",
    "reduce_scatter_block", "create_handle", "destroy_handle", "allocate", "deallocate",
    "create_handle_and_allocate", "destroy_handle_and_deallocate"};
static const char *const paradigms[] = {
    "unknown", "user", "compiler", "openmp", "mpi", "cuda", "measurement_system", "pthread", "hmpp",
    "ompss", "hardware", "gaspi", "upc", "shmem", "winthread", "qtthread", "acethread", "tbbthread",
    "openacc", "opencl", "mtapi", "sampling", "none", "hip", "kokkos"};
/* clang-format on */

const char *field_word(enum field_type type, uint64_t value)
{
    static const struct {
        const char *const *words;
        size_t count;
    } lists[] = {
        [FIELD_SWITCH] = {switches, COUNT_OF(switches)},
        [FIELD_COLLECTIVE] = {collectives, COUNT_OF(collectives)},
        [FIELD_PARADIGM] = {paradigms, COUNT_OF(paradigms)},
        [FIELD_LOCK] = {locks, COUNT_OF(locks)},
        [FIELD_IO_MODE] = {io_modes, COUNT_OF(io_modes)},
    };
    return type < COUNT_OF(lists) && value < lists[type].count ? lists[type].words[value] : NULL;
}
