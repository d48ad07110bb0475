#ifndef FURROW_BASE_ROLES_H
#define FURROW_BASE_ROLES_H

enum region_role {
#define ROLE(id, name, group, otf2_role, otf2_paradigm) ROLE_##id,
#include "base/roles.def"
#undef ROLE
    ROLE_COUNT
};

static inline bool role_is_mpi(enum region_role role)
{
    return role >= ROLE_MPI_OTHER && role <= ROLE_MPI_IO;
}

static inline bool role_is_cuda(enum region_role role)
{
    return role >= ROLE_CUDA_OTHER && role <= ROLE_GPU_WAIT;
}

static inline bool role_is_openacc(enum region_role role)
{
    return role >= ROLE_OPENACC_OTHER && role <= ROLE_OPENACC_WAIT;
}

static inline bool role_is_openmp(enum region_role role)
{
    return role >= ROLE_OMP_PARALLEL && role <= ROLE_OMP_LOCK;
}

/* Only their self time is waiting: tasks and the guarded block run inside them. */
static inline bool role_is_openmp_wait(enum region_role role)
{
    return role >= ROLE_OMP_BARRIER && role <= ROLE_OMP_LOCK;
}

static inline bool role_is_pthread(enum region_role role)
{
    return role >= ROLE_PTHREAD_CREATE && role <= ROLE_PTHREAD_WAIT;
}

static inline bool role_is_kokkos(enum region_role role)
{
    return role >= ROLE_KOKKOS_KERNEL && role <= ROLE_KOKKOS_FENCE;
}

static inline bool role_is_io(enum region_role role)
{
    return role == ROLE_IO_TRANSFER || role == ROLE_IO_METADATA;
}

#endif
