/* The program's MPI library, which is looked up and not linked. So the wrappers bring no MPI into
 * a process that has none, or another, and they find one that Python has loaded privately. */
#ifndef FURROW_MPI_LIBRARY_H
#define FURROW_MPI_LIBRARY_H

#include "base/compiler.h"
#include "base/hash.h"
#include "interface.h"
#include "runtime/wrapper.h"

enum binding {
    BINDING_C,
    BINDING_FORTRAN,     /* mpif.h and `use mpi` */
    BINDING_F08,         /* `use mpi_f08` */
    BINDING_DESCRIPTORS, /* the same, with buffers passed as array descriptors */
    BINDING_COUNT
};

/* What stands for MPI_IN_PLACE, MPI_STATUS_IGNORE and MPI_STATUSES_IGNORE. */
struct sentinels {
    const void *in_place, *no_status, *no_statuses;
};

extern struct sentinels sentinels[BINDING_COUNT] __attribute__((visibility("hidden")));

void library_find_sentinels(enum binding binding);

/* NULL if no loaded library has it. */
void *library_find(const char *symbol);

/* MPI's own definition of either. */
void *library_find_either(const char *symbol, const char *wrapped_symbol);

/* Without it, the program cannot go on. */
void *library_require(const char *symbol);

/* False, after saying so once, if the program's MPI is not the one that this was built for. */
bool library_fits(void);

/* An answer is the address, doubled, plus the verdict. */
enum { KEPT_ANSWERS = 1024 };
extern uintptr_t library_answers[KEPT_ANSWERS] __attribute__((visibility("hidden")));
uintptr_t library_answer(const void *code);

/* True for the code of MPI itself, its bindings and plug-ins, and for that of the wrappers.
 * MPICH's Fortran makes this a question in most calls. */
static inline bool library_holds(const void *code)
{
    uintptr_t *place =
        &library_answers[(uintptr_t)code * HASH_MULTIPLIER >> 32 & (KEPT_ANSWERS - 1)];
    uintptr_t answer = __atomic_load_n(place, __ATOMIC_RELAXED);
    if (UNLIKELY(answer >> 1 != (uintptr_t)code)) {
        answer = library_answer(code);
        __atomic_store_n(place, answer, __ATOMIC_RELAXED);
    }
    return answer & 1;
}

#define LIBRARY_SYMBOL(symbol)                                   \
    ({                                                           \
        static void *cache;                                      \
        void *found = __atomic_load_n(&cache, __ATOMIC_RELAXED); \
        if (UNLIKELY(!found)) {                                  \
            found = library_require(symbol);                     \
            __atomic_store_n(&cache, found, __ATOMIC_RELAXED);   \
        }                                                        \
        found;                                                   \
    })

/* PMPI(Comm_rank)(comm, &rank) */
#define PMPI(name) ((typeof(&PMPI_##name))LIBRARY_SYMBOL("PMPI_" #name))

/* Open MPI's predefined handles are addresses in its library. */
#ifdef OPEN_MPI
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)LIBRARY_SYMBOL(#global))
#endif

#endif
