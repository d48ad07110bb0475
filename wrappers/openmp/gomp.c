/* Stands in front of libgomp, which has no OMPT. gcc compiles a static loop, `single` and `master`
 * into code that it never hears the end of, so those have no regions. */
#include "gomp_runtime.h"

#include "base/compiler.h"

#define CALLER __builtin_return_address(0)

/* libgomp reads the first word of the data of a region that has task reductions. */
enum { TEAM_REDUCTIONS, TEAM_BODY, TEAM_DATA, TEAM_SHARE };

static const char unnamed_section;

/* The return address of a tail call says nothing about where it is. */
static const void *place_at(const void *caller)
{
    return is_in_wrappers(caller) ? NULL : caller;
}

static void run_member(struct furrow_team *team)
{
    word body = team->words[TEAM_BODY];
    enum construct share = (enum construct)team->words[TEAM_SHARE];
    const struct gomp_runtime *outer = gomp_running;
    const struct gomp_runtime *runtime = gomp_running = gomp_runtime_for(place_of(body));
    furrow_wrapper_team_begin(team, (uint32_t)call_narrow(runtime, ENTRY_omp_get_thread_num, NULL),
                              (uint32_t)call_narrow(runtime, ENTRY_omp_get_num_threads, NULL));
    if (share != CONSTRUCT_COUNT)
        construct_enter(share, place_of(body), furrow_wrapper_now());
    run_body(body, team->words[TEAM_DATA]);
    furrow_wrapper_team_arrive(furrow_wrapper_now());
    gomp_running = outer;
}

/* Its first arguments are the body, its data and the number of threads. The join keeps this from
 * being a tail call, so here spare ones do no harm. */
__attribute__((noinline)) static word run_team(const struct gomp_runtime *runtime,
                                               enum gomp_entry entry, enum construct share,
                                               const void *caller, const word arguments[8])
{
    word a = arguments[0], b = arguments[1], c = arguments[2], d = arguments[3];
    word e = arguments[4], f = arguments[5], g = arguments[6], h = arguments[7];
    unsigned threads = (unsigned)c ? c : call_narrow(runtime, ENTRY_omp_get_max_threads, NULL);
    struct furrow_team *team = construct_fork(CONSTRUCT_PARALLEL, place_of(a), caller, threads);
    if (team) {
        word reductions = entry == ENTRY_GOMP_parallel_reductions ? *(const word *)b : 0;
        *team = (struct furrow_team){{reductions, a, b, share}};
        a = (word)run_member;
        b = (word)team;
    }
    word result = PASS_ON(runtime, entry, 8);
    furrow_wrapper_join(team);
    return result;
}

#define TEAM(name, share, length)                                                           \
    EXPORT word name(WORDS_##length(word))                                                  \
    {                                                                                       \
        const struct gomp_runtime *runtime = gomp_runtime_for(place_of(a));                 \
        if (!runtime->is_recorded)                                                          \
            return PASS_ON(runtime, ENTRY_##name, length);                                  \
        return run_team(runtime, ENTRY_##name, share, CALLER, (word[8]){WORDS_##length()}); \
    }

#define START(name, share, length)                                     \
    EXPORT word name(WORDS_##length(word))                             \
    {                                                                  \
        const struct gomp_runtime *runtime = gomp_runtime_for(CALLER); \
        if (runtime->is_recorded)                                      \
            construct_enter(share, CALLER, furrow_wrapper_now());      \
        return PASS_ON(runtime, ENTRY_##name, length);                 \
    }

/* Either may be CONSTRUCT_COUNT, for none. */
static word end_and_wait(const struct gomp_runtime *runtime, enum gomp_entry entry, void *argument,
                         const void *place, enum construct share, enum construct wait)
{
    uint64_t now = furrow_wrapper_now();
    if (share != CONSTRUCT_COUNT)
        construct_leave(share, now);
    if (wait == CONSTRUCT_COUNT)
        return call_narrow(runtime, entry, argument);
    construct_enter(wait, place, now);
    word result = call_narrow(runtime, entry, argument);
    construct_leave(wait, furrow_wrapper_now());
    return result;
}

static word guard(const struct gomp_runtime *runtime, enum gomp_entry entry, void *argument,
                  const void *place, enum construct construct, const void *lock)
{
    construct_enter(construct, place, furrow_wrapper_now());
    word result = call_narrow(runtime, entry, argument);
    guarded_block_enter(construct, place, lock);
    return result;
}

static word unguard(const struct gomp_runtime *runtime, enum gomp_entry entry, void *argument,
                    const void *, enum construct construct, const void *lock)
{
    word result = call_narrow(runtime, entry, argument);
    guarded_block_leave(construct, lock);
    return result;
}

static word set_lock(const struct gomp_runtime *runtime, enum gomp_entry entry, void *lock,
                     const void *place, enum construct construct)
{
    construct_enter(construct, place, furrow_wrapper_now());
    word result = call_narrow(runtime, entry, lock);
    uint64_t now = furrow_wrapper_now();
    lock_note_acquired(lock, now);
    construct_leave(construct, now);
    return result;
}

static word test_lock(const struct gomp_runtime *runtime, enum gomp_entry entry, void *lock,
                      const void *, int)
{
    word result = call_narrow(runtime, entry, lock);
    if ((int)result)
        lock_note_acquired(lock, furrow_wrapper_now());
    return result;
}

static word unset_lock(const struct gomp_runtime *runtime, enum gomp_entry entry, void *lock,
                       const void *, int)
{
    uint64_t now = furrow_wrapper_now();
    word result = call_narrow(runtime, entry, lock);
    lock_note_released(lock, now);
    return result;
}

#define NARROW(recorded, name, ...)                                                          \
    EXPORT word name(void *argument)                                                         \
    {                                                                                        \
        const struct gomp_runtime *runtime = gomp_runtime_for(CALLER);                       \
        if (runtime->is_recorded)                                                            \
            return recorded(runtime, ENTRY_##name, argument, place_at(CALLER), __VA_ARGS__); \
        return call_narrow(runtime, ENTRY_##name, argument);                                 \
    }

#define END(...) NARROW(end_and_wait, __VA_ARGS__)
#define GUARD(...) NARROW(guard, __VA_ARGS__)
#define UNGUARD(...) NARROW(unguard, __VA_ARGS__)
#define LOCK(...) NARROW(set_lock, __VA_ARGS__)
#define TEST(...) NARROW(test_lock, __VA_ARGS__)
#define UNLOCK(...) NARROW(unset_lock, __VA_ARGS__)
#define OTHER(...)
#define ENTRY(shape, ...) shape(__VA_ARGS__)
#include "gomp.def"

/* libgomp runs a league's teams one after another, on the calling thread. */
EXPORT word GOMP_teams_reg(WORDS_6(word))
{
    const struct gomp_runtime *runtime = gomp_runtime_for(place_of(a));
    if (!runtime->is_recorded)
        return PASS_ON(runtime, ENTRY_GOMP_teams_reg, 6);
    struct furrow_team *team = construct_fork(CONSTRUCT_TEAMS, place_of(a), CALLER, 1);
    if (team)
        furrow_wrapper_team_begin(team, 0, 1);
    word result = PASS_ON(runtime, ENTRY_GOMP_teams_reg, 6);
    furrow_wrapper_join(team);
    return result;
}
