/* Stands in front of libgomp, which has no OMPT. gcc compiles a static loop, `single` and `master`
 * into code that it never hears the end of, so those have no regions. */
#include "gomp_runtime.h"

#include "runtime/system.h"

#define CALLER __builtin_return_address(0)

/* libgomp reads the first word of the data of a region that has task reductions. */
enum { TEAM_REDUCTIONS, TEAM_BODY, TEAM_DATA, TEAM_SHARE };

static const char unnamed_section;

/* The return address of a tail call says nothing about where it is. */
static const void *place_at(const void *caller)
{
    return is_in_wrappers(caller) ? NULL : caller;
}

static void run_member(void *argument)
{
    struct furrow_team *team = argument;
    body_function *body = (body_function *)team->words[TEAM_BODY];
    enum construct share = (enum construct)(word)team->words[TEAM_SHARE];
    const struct gomp_runtime *outer = gomp_running;
    const struct gomp_runtime *runtime = gomp_running = gomp_runtime_for(place_of(body));
    furrow_wrapper_team_begin(team, (uint32_t)call_narrow(runtime, ENTRY_omp_get_thread_num, NULL),
                              (uint32_t)call_narrow(runtime, ENTRY_omp_get_num_threads, NULL));
    if (share != CONSTRUCT_COUNT)
        construct_enter(share, place_of(body), furrow_wrapper_now());
    body(team->words[TEAM_DATA]);
    furrow_wrapper_team_arrive(furrow_wrapper_now());
    gomp_running = outer;
}

static struct furrow_team *fork_team(const struct gomp_runtime *runtime, enum gomp_entry entry,
                                     const struct furrow_team *start, unsigned threads,
                                     const void *caller)
{
    unsigned requested =
        threads ? threads : (unsigned)call_narrow(runtime, ENTRY_omp_get_max_threads, NULL);
    struct furrow_team *team = construct_fork(
        CONSTRUCT_PARALLEL, place_of((body_function *)start->words[TEAM_BODY]), caller, requested);
    if (team)
        *team = *start;
    if (team && entry == ENTRY_GOMP_parallel_reductions)
        team->words[TEAM_REDUCTIONS] = *(void **)start->words[TEAM_DATA];
    return team;
}

__attribute__((noinline)) static word run_team(const struct gomp_runtime *runtime,
                                               enum gomp_entry entry, enum construct share,
                                               const void *caller, body_function *body, void *data,
                                               word threads, MORE_WORDS)
{
    struct furrow_team start = {{NULL, (void *)body, data, (void *)(word)share}};
    struct furrow_team *team = fork_team(runtime, entry, &start, (unsigned)threads, caller);
    word result = ((wide_entry *)runtime->entries[entry])(
        team ? run_member : body, team ? team : data, threads, MORE_ARGUMENTS);
    furrow_wrapper_join(team);
    return result;
}

#define TEAM(name, share)                                                              \
    EXPORT word name(body_function *body, void *data, word threads, MORE_WORDS)        \
    {                                                                                  \
        const struct gomp_runtime *runtime = gomp_runtime_for(place_of(body));         \
        if (runtime->is_recorded)                                                      \
            return run_team(runtime, ENTRY_##name, share, CALLER, body, data, threads, \
                            MORE_ARGUMENTS);                                           \
        return ((wide_entry *)runtime->entries[ENTRY_##name])(body, data, threads,     \
                                                              MORE_ARGUMENTS);         \
    }

#define START(name, share)                                                              \
    EXPORT word name(body_function *a, void *b, word c, MORE_WORDS)                     \
    {                                                                                   \
        const struct gomp_runtime *runtime = gomp_runtime_for(CALLER);                  \
        if (runtime->is_recorded)                                                       \
            construct_enter(share, CALLER, furrow_wrapper_now());                       \
        return ((wide_entry *)runtime->entries[ENTRY_##name])(a, b, c, MORE_ARGUMENTS); \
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
                    const void *place, enum construct construct, const void *lock)
{
    (void)place;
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

static word unset_lock(const struct gomp_runtime *runtime, enum gomp_entry entry, void *lock,
                       const void *place, int unused)
{
    (void)place, (void)unused;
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
#define UNLOCK(...) NARROW(unset_lock, __VA_ARGS__)
#define OTHER(...)
#define ENTRY(shape, ...) shape(__VA_ARGS__)
#include "gomp.def"

/* libgomp runs a league's teams one after another, on the calling thread. */
EXPORT word GOMP_teams_reg(body_function *body, void *data, word c, MORE_WORDS)
{
    const struct gomp_runtime *runtime = gomp_runtime_for(place_of(body));
    wide_entry *real = (wide_entry *)runtime->entries[ENTRY_GOMP_teams_reg];
    if (!runtime->is_recorded)
        return real(body, data, c, MORE_ARGUMENTS);
    struct furrow_team *team = construct_fork(CONSTRUCT_TEAMS, place_of(body), CALLER, 1);
    if (team)
        furrow_wrapper_team_begin(team, 0, 1);
    word result = real(body, data, c, MORE_ARGUMENTS);
    furrow_wrapper_join(team);
    return result;
}
