/* The time that threads are blocked. A lock that is free leaves no event. */
#include "runtime/wrapper_next.h"
#include "runtime/wrapper_threads.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>

static bool is_on;

static void switch_on(void)
{
    PUBLISH(is_on, true);
}

__attribute__((constructor)) static void offer(void)
{
    furrow_wrapper_offer(OPTION_locks, switch_on);
}

static furrow_handle begin_wait(const char *name, const void *caller)
{
    if (furrow_wrapper_is_own_call() || !furrow_wrapper_has_started() ||
        furrow_wrapper_is_in_library())
        return NULL;
    furrow_handle wait =
        furrow_wrapper_construct(furrow_wrapper_region(name, ROLE_PTHREAD_WAIT), caller, NULL);
    furrow_wrapper_enter(wait, NULL, furrow_wrapper_now());
    return wait;
}

/* A thread that is cancelled in the wait leaves it when it ends. */
// NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own
#define WAIT(name, parameters, arguments, attempt)                           \
    EXPORT int name parameters                                               \
    {                                                                        \
        if (!OBSERVE(is_on))                                                 \
            return NEXT(name) arguments;                                     \
        int result = attempt;                                                \
        if (result != EBUSY)                                                 \
            return result;                                                   \
        furrow_handle wait = begin_wait(#name, __builtin_return_address(0)); \
        result = NEXT(name) arguments;                                       \
        furrow_wrapper_leave(wait, furrow_wrapper_now());                    \
        return result;                                                       \
    }
// NOLINTEND(bugprone-macro-parentheses)

typedef const struct timespec *deadline;

// clang-format off
WAIT(pthread_mutex_lock, (pthread_mutex_t *lock), (lock), pthread_mutex_trylock(lock))
WAIT(pthread_mutex_timedlock, (pthread_mutex_t *lock, deadline end), (lock, end), pthread_mutex_trylock(lock))
WAIT(pthread_mutex_clocklock, (pthread_mutex_t *lock, clockid_t clock, deadline end), (lock, clock, end), EBUSY)
WAIT(pthread_rwlock_rdlock, (pthread_rwlock_t *lock), (lock), pthread_rwlock_tryrdlock(lock))
WAIT(pthread_rwlock_wrlock, (pthread_rwlock_t *lock), (lock), pthread_rwlock_trywrlock(lock))
WAIT(pthread_cond_wait, (pthread_cond_t *condition, pthread_mutex_t *lock), (condition, lock), EBUSY)
WAIT(pthread_cond_timedwait, (pthread_cond_t *condition, pthread_mutex_t *lock, deadline end), (condition, lock, end), EBUSY)
WAIT(pthread_cond_clockwait, (pthread_cond_t *condition, pthread_mutex_t *lock, clockid_t clock, deadline end),
     (condition, lock, clock, end), EBUSY)
WAIT(pthread_barrier_wait, (pthread_barrier_t *barrier), (barrier), EBUSY)
WAIT(sem_wait, (sem_t *semaphore), (semaphore), EBUSY)
// clang-format on
