/* libgomp's tasks. It knows the layout of their data, so nothing can be added to that. Each body
 * gets a stand-in of its own instead. */
#include "gomp_runtime.h"

#include "base/hash.h"
#include "runtime/system.h"

#define STAND_INS 512U

static struct binding {
    body_function *body;
    const void *caller;
} bindings[STAND_INS];

/* Creating and running cannot be paired, so the trace shows a task as created when it starts. */
__attribute__((noinline)) static void run_task(void *data, const struct binding *binding)
{
    const struct gomp_runtime *outer = gomp_running;
    gomp_running = gomp_runtime_for(place_of(binding->body));
    uint64_t task = furrow_wrapper_task_create(
        construct_at(CONSTRUCT_TASK, place_of(binding->body), OBSERVE(binding->caller)));
    if (task)
        furrow_wrapper_task_begin(task);
    binding->body(data);
    if (task)
        construct_leave(CONSTRUCT_TASK, furrow_wrapper_now());
    gomp_running = outer;
}

#define TIMES_8(make, n) \
    make(n##0) make(n##1) make(n##2) make(n##3) make(n##4) make(n##5) make(n##6) make(n##7)
#define TIMES_64(make, n)                                                           \
    TIMES_8(make, n##0)                                                             \
    TIMES_8(make, n##1)                                                             \
    TIMES_8(make, n##2) TIMES_8(make, n##3) TIMES_8(make, n##4) TIMES_8(make, n##5) \
        TIMES_8(make, n##6) TIMES_8(make, n##7)
#define EACH_STAND_IN(make)                                                                        \
    TIMES_64(make, 00)                                                                             \
    TIMES_64(make, 01)                                                                             \
    TIMES_64(make, 02) TIMES_64(make, 03) TIMES_64(make, 04) TIMES_64(make, 05) TIMES_64(make, 06) \
        TIMES_64(make, 07)

#define DEFINE(octal)                        \
    static void stand_in_##octal(void *data) \
    {                                        \
        run_task(data, &bindings[octal]);    \
    }
#define NAME(octal) stand_in_##octal,

EACH_STAND_IN(DEFINE)

static body_function *const stand_ins[STAND_INS] = {EACH_STAND_IN(NAME)};

static body_function *stand_in_for(body_function *body, const void *caller)
{
    uint64_t hash = hash_mix(0, (uintptr_t)body);
    for (unsigned i = 0; i < STAND_INS; i++) {
        struct binding *binding = &bindings[(hash + i) % STAND_INS];
        body_function *bound = OBSERVE(binding->body);
        if (!bound && __atomic_compare_exchange_n(&binding->body, &bound, body, false,
                                                  __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
            PUBLISH(binding->caller, caller);
            bound = body;
        }
        if (bound == body)
            return stand_ins[binding - bindings];
    }
    furrow_wrapper_count_loss(LOSS_TASKS);
    return body;
}

#define CREATOR(name)                                                                         \
    EXPORT word name(body_function *body, void *data, word c, MORE_WORDS)                     \
    {                                                                                         \
        const struct gomp_runtime *runtime = gomp_runtime_for(place_of(body));                \
        if (runtime->is_recorded)                                                             \
            body = stand_in_for(body, __builtin_return_address(0));                           \
        return ((wide_entry *)runtime->entries[ENTRY_##name])(body, data, c, MORE_ARGUMENTS); \
    }

CREATOR(GOMP_task)
CREATOR(GOMP_taskloop)
CREATOR(GOMP_taskloop_ull)
