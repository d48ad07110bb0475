/* The creating and joining of threads. A pthread_t's cell holds the number that pairs the two. */
#include "runtime/wrapper_next.h"
#include "runtime/wrapper_threads.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

/* In pages of its own: the program's malloc may be what is being traced. */
struct birth {
    void *(*start)(void *);
    void *argument;
    uint64_t number;
    bool is_detached;
    bool has_been_read; /* by the creator or by the thread; the second frees it */
};

static bool is_on;

static void switch_on(void)
{
    PUBLISH(is_on, true);
}

__attribute__((constructor)) static void offer(void)
{
    furrow_wrapper_offer(OPTION_pthreads, switch_on);
}

static void record(enum thread_record type, uint64_t number)
{
    furrow_wrapper_record(furrow_wrapper_now(), (enum record_type)type, &number, sizeof number);
}

static void set_number(pthread_t thread, uint64_t number)
{
    uint64_t *cell = furrow_wrapper_cell((const void *)thread);
    if (cell)
        PUBLISH(*cell, number);
}

/* The first to come tells whoever may join, as either can hand out the pthread_t. */
static void finish_birth(struct birth *birth, const pthread_t *thread)
{
    if (!OBSERVE(birth->has_been_read))
        set_number(*thread, birth->number);
    if (__atomic_exchange_n(&birth->has_been_read, true, __ATOMIC_ACQ_REL))
        munmap(birth, sizeof *birth);
}

static void record_end(void *argument)
{
    const struct birth *birth = argument;
    record(RECORD_THREAD_END, birth->is_detached ? UINT64_MAX : birth->number);
}

static void *run(void *argument)
{
    const struct birth *shared = argument;
    struct birth birth = {shared->start, shared->argument, shared->number,
                          .is_detached = shared->is_detached};
    finish_birth(argument, &(pthread_t){pthread_self()});
    record(RECORD_THREAD_BEGIN, birth.number);
    void *result;
    pthread_cleanup_push(record_end, &birth);
    result = birth.start(birth.argument);
    pthread_cleanup_pop(true);
    return result;
}

static void *serve_mpi(void *argument)
{
    struct birth birth = *(const struct birth *)argument;
    munmap(argument, sizeof birth);
    furrow_wrapper_serve_mpi();
    return birth.start(birth.argument);
}

static bool is_programs_call(void)
{
    return OBSERVE(is_on) && !furrow_wrapper_is_own_call() && !furrow_wrapper_is_in_library() &&
           furrow_wrapper_is_recording();
}

static struct birth *plan_birth(const pthread_attr_t *attributes, void *(*start)(void *),
                                void *argument)
{
    static uint64_t count;
    int saved_errno = errno, state = PTHREAD_CREATE_JOINABLE;
    struct birth *birth =
        mmap(NULL, sizeof *birth, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved_errno;
    if (birth == MAP_FAILED)
        return NULL;
    if (attributes)
        pthread_attr_getdetachstate(attributes, &state);
    *birth = (struct birth){start, argument, __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED),
                            .is_detached = state == PTHREAD_CREATE_DETACHED};
    return birth;
}

static int create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                  struct birth *birth)
{
    int failure = NEXT(pthread_create)(thread, attributes, start, birth);
    if (failure)
        munmap(birth, sizeof *birth);
    return failure;
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*start)(void *), void *argument)
{
    bool is_mpis = OBSERVE(is_on) && !furrow_wrapper_is_own_call() && furrow_wrapper_is_in_mpi();
    struct birth *birth =
        is_mpis || is_programs_call() ? plan_birth(attributes, start, argument) : NULL;
    if (!birth)
        return NEXT(pthread_create)(thread, attributes, start, argument);
    if (is_mpis)
        return create(thread, attributes, serve_mpi, birth);
    uint64_t number = birth->number, began = furrow_wrapper_now();
    furrow_handle region = furrow_wrapper_region("pthread_create", ROLE_PTHREAD_CREATE);
    furrow_wrapper_enter(region, NULL, began);
    int failure = create(thread, attributes, run, birth);
    if (!failure) {
        furrow_wrapper_record(began, (enum record_type)RECORD_THREAD_CREATED, &number,
                              sizeof number);
        finish_birth(birth, thread);
    }
    furrow_wrapper_leave(region, furrow_wrapper_now());
    return failure;
}

struct join {
    furrow_handle region;
    uint64_t *cell, number;
};

/* Read before the wait: afterwards the pthread_t may be another thread's. */
static struct join begin_join(pthread_t thread, const char *name)
{
    struct join join = {.cell =
                            is_programs_call() ? furrow_wrapper_cell((const void *)thread) : NULL};
    if (join.cell && (join.number = OBSERVE(*join.cell))) {
        join.region = furrow_wrapper_region(name, ROLE_PTHREAD_JOIN);
        furrow_wrapper_enter(join.region, NULL, furrow_wrapper_now());
    }
    return join;
}

static int end_join(struct join join, int failure)
{
    if (join.region && !failure) {
        record(RECORD_THREAD_JOINED, join.number);
        __atomic_compare_exchange_n(join.cell, &join.number, 0, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE);
    }
    furrow_wrapper_leave(join.region, furrow_wrapper_now());
    return failure;
}

EXPORT int pthread_join(pthread_t thread, void **result)
{
    struct join join = begin_join(thread, __func__);
    return end_join(join, NEXT(pthread_join)(thread, result));
}

EXPORT int pthread_timedjoin_np(pthread_t thread, void **result, const struct timespec *deadline)
{
    struct join join = begin_join(thread, __func__);
    return end_join(join, NEXT(pthread_timedjoin_np)(thread, result, deadline));
}
