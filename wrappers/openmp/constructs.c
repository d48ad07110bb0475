#include "constructs.h"

#include "base/compiler.h"

#define MOST_HELD_LOCKS 64U

/* Score-P's spellings, by which other tools know them. */
static const struct {
    const char *name;
    enum region_role role;
} constructs[CONSTRUCT_COUNT] = {
    [CONSTRUCT_PARALLEL] = {"!$omp parallel", ROLE_OMP_PARALLEL},
    [CONSTRUCT_TEAMS] = {"!$omp teams", ROLE_OMP_PARALLEL},
    [CONSTRUCT_DISTRIBUTE] = {"!$omp distribute", ROLE_OMP_LOOP},
    [CONSTRUCT_FOR] = {"!$omp for", ROLE_OMP_LOOP},
    [CONSTRUCT_WORKSHARE] = {"!$omp workshare", ROLE_OMP_LOOP},
    [CONSTRUCT_SECTIONS] = {"!$omp sections", ROLE_OMP_SECTIONS},
    [CONSTRUCT_SINGLE] = {"!$omp single", ROLE_OMP_SINGLE},
    [CONSTRUCT_MASTER] = {"!$omp master", ROLE_OMP_MASTER},
    [CONSTRUCT_TASK] = {"!$omp task", ROLE_OMP_TASK},
    [CONSTRUCT_BARRIER] = {"!$omp barrier", ROLE_OMP_BARRIER},
    [CONSTRUCT_IMPLICIT_BARRIER] = {"!$omp implicit barrier", ROLE_OMP_IMPLICIT_BARRIER},
    [CONSTRUCT_TASKWAIT] = {"!$omp taskwait", ROLE_OMP_TASK_WAIT},
    [CONSTRUCT_TASKGROUP] = {"!$omp taskgroup", ROLE_OMP_TASK_WAIT},
    [CONSTRUCT_CRITICAL] = {"!$omp critical", ROLE_OMP_CRITICAL},
    [CONSTRUCT_CRITICAL_BLOCK] = {"!$omp critical sblock", ROLE_OMP_CRITICAL_BLOCK},
    [CONSTRUCT_ORDERED] = {"!$omp ordered", ROLE_OMP_ORDERED},
    [CONSTRUCT_ORDERED_BLOCK] = {"!$omp ordered sblock", ROLE_OMP_ORDERED_BLOCK},
    [CONSTRUCT_LOCK] = {"omp_set_lock", ROLE_OMP_LOCK},
    [CONSTRUCT_NEST_LOCK] = {"omp_set_nest_lock", ROLE_OMP_LOCK},
};

/* OMPT tells of a release only when another thread may have the lock already. */
static thread_local struct held {
    unsigned count;
    struct {
        const void *lock;
        struct record_lock record;
    } locks[MOST_HELD_LOCKS];
} held;

static_assert(CONSTRUCT_CRITICAL_BLOCK == CONSTRUCT_CRITICAL + 1 &&
                  CONSTRUCT_ORDERED_BLOCK == CONSTRUCT_ORDERED + 1,
              "a block follows its guard");

bool openmp_is_on(void)
{
    static enum { UNKNOWN, OFF, ON } state;
    if (UNLIKELY(OBSERVE(state) == UNKNOWN) && !furrow_wrapper_is_own_call())
        PUBLISH(state, furrow_wrapper_start_for(OPTION_openmp) ? ON : OFF);
    return OBSERVE(state) == ON;
}

furrow_handle construct_at(enum construct construct, const void *place, const void *hint)
{
    static furrow_handle kinds[CONSTRUCT_COUNT];
    furrow_handle kind = OBSERVE(kinds[construct]);
    if (UNLIKELY(!kind)) {
        kind = furrow_wrapper_region(constructs[construct].name, constructs[construct].role);
        PUBLISH(kinds[construct], kind);
    }
    return furrow_wrapper_construct(kind, place, hint);
}

void construct_enter(enum construct construct, const void *place, uint64_t ticks)
{
    furrow_wrapper_enter(construct_at(construct, place, NULL), NULL, ticks);
}

void construct_leave(enum construct construct, uint64_t ticks)
{
    furrow_wrapper_leave_role(constructs[construct].role, ticks);
}

struct furrow_team *construct_fork(enum construct construct, const void *place, const void *hint,
                                   uint32_t requested)
{
    return furrow_wrapper_fork(construct_at(construct, place, hint),
                               construct_at(CONSTRUCT_IMPLICIT_BARRIER, place, hint), requested);
}

/* Its cell holds its number in the upper half, and counts its acquisitions in the lower. */
void lock_note_acquired(const void *lock, uint64_t ticks)
{
    static uint64_t count;
    uint64_t *cell = lock && held.count < MOST_HELD_LOCKS ? furrow_wrapper_cell(lock) : NULL;
    if (!cell)
        return;
    uint64_t word = OBSERVE(*cell);
    word = (word ? word : __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED) << 32) + 1;
    PUBLISH(*cell, word);
    struct record_lock record = {(uint32_t)(word >> 32), (uint32_t)word};
    held.locks[held.count].lock = lock;
    held.locks[held.count++].record = record;
    furrow_wrapper_record(ticks, (enum record_type)RECORD_OMP_LOCK, &record, sizeof record);
}

void lock_note_released(const void *lock, uint64_t ticks)
{
    for (unsigned i = held.count; i-- > 0;) {
        if (held.locks[i].lock == lock) {
            furrow_wrapper_record(ticks, (enum record_type)RECORD_OMP_UNLOCK, &held.locks[i].record,
                                  sizeof(struct record_lock));
            held.locks[i] = held.locks[--held.count];
            return;
        }
    }
}

void guarded_block_enter(enum construct construct, const void *place, const void *lock)
{
    uint64_t now = furrow_wrapper_now();
    lock_note_acquired(lock, now);
    construct_enter(construct + 1, place, now);
}

void guarded_block_leave(enum construct construct, const void *lock)
{
    uint64_t now = furrow_wrapper_now();
    construct_leave(construct + 1, now);
    lock_note_released(lock, now);
    construct_leave(construct, now);
}
