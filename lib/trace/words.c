/* Words for OTF2's enumerations, which libotf2 does not export. */
#include "base/memory.h"
#include "trace/trace.h"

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
    if (type == FIELD_ROOT && value == OTF2_COLLECTIVE_ROOT_SELF)
        return "self";
    if (type == FIELD_ROOT && value == OTF2_COLLECTIVE_ROOT_THIS_GROUP)
        return "this_group";
    return type < COUNT_OF(lists) && value < lists[type].count ? lists[type].words[value] : NULL;
}

const char *const definition_words[DEF_KIND_COUNT] = {[DEF_STRING] = "string",
                                                      [DEF_REGION] = "region",
                                                      [DEF_CONTEXT] = "calling context",
                                                      [DEF_NODE] = "system tree node",
                                                      [DEF_GROUP] = "location group",
                                                      [DEF_METRIC] = "metric",
                                                      [DEF_MEMBER] = "metric member",
                                                      [DEF_PARAMETER] = "parameter",
                                                      [DEF_SET] = "group",
                                                      [DEF_COMM] = "communicator",
                                                      [DEF_WINDOW] = "window",
                                                      [DEF_FILE] = "file",
                                                      [DEF_HANDLE] = "file handle"};

bool field_refers_to(enum field_type type, enum definition_kind *kind)
{
    static const enum definition_kind kinds[] = {
        [FIELD_STRING] = DEF_STRING,   [FIELD_REGION] = DEF_REGION,
        [FIELD_CONTEXT] = DEF_CONTEXT, [FIELD_PARAMETER] = DEF_PARAMETER,
        [FIELD_COMM] = DEF_COMM,       [FIELD_WINDOW] = DEF_WINDOW,
        [FIELD_FILE] = DEF_FILE,       [FIELD_HANDLE] = DEF_HANDLE};
    *kind = kinds[type];
    return type >= FIELD_STRING;
}
