#include "runtime/launcher.h"

#include "base/hash.h"
#include "base/kernel.h"
#include "runtime/system.h"

#include <stdlib.h>
#include <sys/socket.h>

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static bool read_number(const char *name, uint32_t *number)
{
    const char *text = variable(name);
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    *number = (uint32_t)value;
    return *text && !*end && value <= INT32_MAX;
}

static bool read_rank(struct launch *launch, const char *rank, const char *ranks)
{
    return read_number(rank, &launch->rank) && read_number(ranks, &launch->ranks) &&
           launch->rank < launch->ranks;
}

static bool name_job(struct launch *launch, const char *job, const char *step, const char *nonce)
{
    format_into(launch->job, sizeof launch->job, *step ? "%s.%s" : "%s%s", job, step);
    launch->key = hash_mix(hash_bytes(launch->job, strlen(launch->job)),
                           hash_bytes(nonce, strlen(nonce)) + launch->ranks);
    for (char *next = launch->job; *next; next++)
        if (strchr("/:@ ", *next))
            *next = '-';
    return *job;
}

static bool detect_open_mpi(struct launch *launch)
{
    return read_rank(launch, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE") &&
           name_job(launch, variable("PMIX_NAMESPACE"), "",
                    variable("OMPI_MCA_orte_precondition_transports"));
}

static const char *argument_after(const char *arguments, size_t size, const char *option)
{
    const char *found = memmem(arguments, size, option, strlen(option) + 1);
    return found && found + strlen(option) < arguments + size ? found + strlen(option) + 1 : "";
}

/* Hydra (MPICH, MVAPICH) puts no job id into the environment, and a question on its socket would
 * confuse MPI_Init. The proxy at the other end has the address of mpiexec among its arguments. */
static bool detect_hydra(struct launch *launch)
{
    uint32_t socket;
    struct ucred proxy;
    socklen_t size = sizeof proxy;
    if (!read_rank(launch, "PMI_RANK", "PMI_SIZE") || !read_number("PMI_FD", &socket) ||
        getsockopt((int)socket, SOL_SOCKET, SO_PEERCRED, &proxy, &size) != 0)
        return false;
    char path[64];
    char arguments[1024];
    format_into(path, sizeof path, "/proc/%d/cmdline", proxy.pid);
    size_t length = read_small_file(path, arguments, sizeof arguments);
    return name_job(launch, argument_after(arguments, length, "--control-port"), "",
                    argument_after(arguments, length, "--pgid"));
}

static bool detect_intel_mpi(struct launch *launch)
{
    return read_rank(launch, "PMI_RANK", "PMI_SIZE") &&
           name_job(launch, variable("I_MPI_HYDRA_UUID"), "", "");
}

static bool detect_pals(struct launch *launch)
{
    return read_rank(launch, "PALS_RANKID", "PMI_SIZE") &&
           name_job(launch, variable("PALS_APID"), "", "");
}

static bool detect_slurm(struct launch *launch)
{
    return read_rank(launch, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS") &&
           name_job(launch, variable("SLURM_JOB_ID"), variable("SLURM_STEP_ID"),
                    variable("SLURM_RESTART_COUNT"));
}

/* Slurm comes last: mpirun starts its daemons with srun, and their ranks inherit its variables. */
bool launcher_detect(struct launch *launch)
{
    return detect_open_mpi(launch) || detect_hydra(launch) || detect_intel_mpi(launch) ||
           detect_pals(launch) || detect_slurm(launch);
}
