/* libgomp's tasks. It knows the layout of their data, so nothing can be added to that. Each body
 * gets a stand-in of its own instead. */
#include "gomp_runtime.h"

#include "base/compiler.h"
#include "base/hash.h"

#define STAND_INS 512U

static struct binding {
    word body;
    const void *caller;
} bindings[STAND_INS];

/* Creating and running cannot be paired, so the trace shows a task as created when it starts. */
__attribute__((noinline)) static void run_task(word data, const struct binding *binding)
{
    const struct gomp_runtime *outer = gomp_running;
    gomp_running = gomp_runtime_for(place_of(binding->body));
    uint64_t task = furrow_wrapper_task_create(
        construct_at(CONSTRUCT_TASK, place_of(binding->body), OBSERVE(binding->caller)));
    if (task)
        furrow_wrapper_task_begin(task);
    run_body(binding->body, data);
    if (task)
        construct_leave(CONSTRUCT_TASK, furrow_wrapper_now());
    gomp_running = outer;
}

#define TIMES_8(make, n) \
    make(n##0) make(n##1) make(n##2) make(n##3) make(n##4) make(n##5) make(n##6) make(n##7)
#define TIMES_64(make, n) \
    TIMES_8(make, n##0)   \
    TIMES_8(make, n##1)   \
    TIMES_8(make, n##2)   \
    TIMES_8(make, n##3)   \
    TIMES_8(make, n##4) TIMES_8(make, n##5) TIMES_8(make, n##6) TIMES_8(make, n##7)
#define EACH_STAND_IN(make) \
    TIMES_64(make, 00)      \
    TIMES_64(make, 01)      \
    TIMES_64(make, 02)      \
    TIMES_64(make, 03) TIMES_64(make, 04) TIMES_64(make, 05) TIMES_64(make, 06) TIMES_64(make, 07)

#define DEFINE(octal)                       \
    static void stand_in_##octal(word data) \
    {                                       \
        run_task(data, &bindings[octal]);   \
    }
#define NAME(octal) stand_in_##octal,

EACH_STAND_IN(DEFINE)

static void (*const stand_ins[STAND_INS])(word data) = {EACH_STAND_IN(NAME)};

static word stand_in_for(word body, const void *caller)
{
    uint64_t hash = hash_mix(0, body);
    for (unsigned i = 0; i < STAND_INS; i++) {
        struct binding *binding = &bindings[(hash + i) % STAND_INS];
        word bound = OBSERVE(binding->body);
        if (!bound && __atomic_compare_exchange_n(&binding->body, &bound, body, false,
                                                  __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
            PUBLISH(binding->caller, caller);
            bound = body;
        }
        if (bound == body)
            return (word)stand_ins[binding - bindings];
    }
    furrow_wrapper_count_loss(LOSS_TASKS);
    return body;
}

enum { FLAG_DEPEND = 1 << 3, FLAG_NO_GROUP = 1 << 11 };

/* `wait` is what the call does before it returns, or CONSTRUCT_COUNT. */
#define CREATOR(name, length, wait)                                         \
    EXPORT word name(WORDS_##length(word))                                  \
    {                                                                       \
        const struct gomp_runtime *runtime = gomp_runtime_for(place_of(a)); \
        if (!runtime->is_recorded)                                          \
            return PASS_ON(runtime, ENTRY_##name, length);                  \
        const void *body = place_of(a);                                     \
        enum construct construct = wait;                                    \
        a = stand_in_for(a, __builtin_return_address(0));                   \
        if (construct == CONSTRUCT_COUNT)                                   \
            return PASS_ON(runtime, ENTRY_##name, length);                  \
        construct_enter(construct, body, furrow_wrapper_now());             \
        word result = PASS_ON(runtime, ENTRY_##name, length);               \
        construct_leave(construct, furrow_wrapper_now());                   \
        return result;                                                      \
    }

/* Before gcc 11 it had 9. The tenth is then the padding that keeps the stack aligned. A task that
 * may not be deferred (`f`) waits for those that it depends on. */
CREATOR(GOMP_task, 10, !(uint8_t)f && (g & FLAG_DEPEND) ? CONSTRUCT_TASKWAIT : CONSTRUCT_COUNT)
CREATOR(GOMP_taskloop, 11, (f & FLAG_NO_GROUP) ? CONSTRUCT_COUNT : CONSTRUCT_TASKGROUP)
CREATOR(GOMP_taskloop_ull, 11, (f & FLAG_NO_GROUP) ? CONSTRUCT_COUNT : CONSTRUCT_TASKGROUP)
