/* What the wrappers of OpenMP, pthreads and Kokkos need beyond wrapper.h. The same rules hold. */
#ifndef FURROW_RUNTIME_WRAPPER_THREADS_H
#define FURROW_RUNTIME_WRAPPER_THREADS_H

#include "journal/threads.h"
#include "runtime/wrapper.h"

/* The start of a team. The wrapper may keep here what its members are to read. */
struct furrow_team {
    uintptr_t words[4];
};

#pragma GCC visibility push(default)

/* A region that is named after `kind` and the code at `place`, which is taken as a return address;
 * or after the code at `hint`, if only that has a name. With no place it is `kind` itself. */
furrow_handle furrow_wrapper_construct(furrow_handle kind, const void *place, const void *hint);

/* Leaves the innermost open region of this role, if the running task or parallel region has one. */
void furrow_wrapper_leave_role(enum region_role role, uint64_t ticks);

/* ROLE_FUNCTION unless the innermost open call is a wrapper's. */
enum region_role furrow_wrapper_role_here(void);

/* True inside MPI, CUDA or OpenMP itself, whose own threads and locks are not the program's. */
bool furrow_wrapper_is_in_library(void);

/* True inside an MPI call, and on a thread that has said that MPI started it. */
bool furrow_wrapper_is_in_mpi(void);
void furrow_wrapper_serve_mpi(void);

/* A word that belongs to the address for good, and starts as 0. NULL if there is no room. */
uint64_t *furrow_wrapper_cell(const void *address);

/* The master forks, every member begins, and the master joins. A worker's part ends when it says
 * so, begins another or exits; in each case at the time of the join, if that has passed.
 * Only fork and join may be given NULL for a team, and do nothing then. */
struct furrow_team *furrow_wrapper_fork(furrow_handle region, furrow_handle barrier,
                                        uint32_t requested);
void furrow_wrapper_team_begin(struct furrow_team *team, uint32_t index, uint32_t size);
void furrow_wrapper_worker_end(void);
void furrow_wrapper_join(struct furrow_team *team);

/* Enters the barrier that ends the calling thread's innermost parallel region. */
void furrow_wrapper_team_arrive(uint64_t ticks);

/* Now, or for a worker whose team has been joined, then. */
uint64_t furrow_wrapper_team_time(void);

/* Gives a word that stands for the task. 0 stands for a thread's implicit task. */
uint64_t furrow_wrapper_task_create(furrow_handle region);
void furrow_wrapper_task_begin(uint64_t task);

/* Ends the tasks that lie above this one. */
void furrow_wrapper_task_return(uint64_t to);

/* Begins `to`; or if that lies just below, suspends `from`, as happens to an untied task. */
void furrow_wrapper_task_switch(uint64_t from, uint64_t to);

#pragma GCC visibility pop

#endif
