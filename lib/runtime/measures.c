#include "runtime/measures.h"

#include "runtime/definitions.h"
#include "runtime/helper.h"

#include <sys/param.h>

static const struct counter_module *module;

/* All ranks of a job would say the same of their plans, so the first speaks for them. */
static void say_sentence(const char *sentence)
{
    if (process.measure_count || process.header->identity.number == 0)
        say("%s", sentence);
}

static bool load_module(void)
{
    if (!module)
        module = helper_load("counters.so", "furrow_counters");
    return module;
}

static const struct definition *define_texts(enum definition_kind kind, const char *const texts[3],
                                             unsigned flags)
{
    static char content[LIMIT_TEXT_BYTES];
    char *end = content;
    *end++ = (char)flags;
    for (int i = 0; i < 3; i++) {
        size_t length = strnlen(texts[i], sizeof content - (size_t)(end - content) - 3 + i);
        end = mempcpy(end, texts[i], length);
        *end++ = '\0';
    }
    return define_with_lock_held(kind, content, (size_t)(end - content));
}

void measures_plan(void)
{
    if ((!settings.counters[0] && !settings.metrics[0]) || !load_module())
        return;
    const struct counter_plan *plan = module->plan(&settings, say_sentence);
    bool is_defined = plan;
    unsigned count = 0;
    for (unsigned i = 0; is_defined && i < plan->count; i++) {
        const struct counter *counter = &plan->counters[i];
        const char *texts[] = {counter->name, counter->unit,
                               counter->missing ? counter->missing : ""};
        const struct definition *definition = define_texts(
            DEFINITION_MEASURE, texts,
            counter->is_estimate * MEASURE_IS_ESTIMATE | counter->is_late * MEASURE_IS_LATE);
        is_defined = definition;
        if (definition && !counter->missing)
            process.measures[count++] = definition->id;
    }
    for (unsigned i = 0; is_defined && i < plan->metric_count; i++) {
        const struct derived_metric *metric = &plan->metrics[i];
        define_texts(DEFINITION_FORMULA,
                     (const char *[]){metric->name, metric->unit, metric->formula}, 0);
    }
    process.measure_count = is_defined ? count : 0;
}

/* Those counters are then missing for all of the thread's life, rather than wrong. */
__attribute__((cold, noinline)) static void mark_as_lost(struct thread *thread, uint32_t lost)
{
    for (uint32_t rest = lost; rest; rest &= rest - 1)
        PUBLISH(thread->nodes[NODE_FIRST_CALL + __builtin_ctz(rest)].ticks, MEASURE_LOST);
    thread->is_measuring = (unsigned)__builtin_popcount(lost) < process.measure_count;
}

void measures_start(struct thread *thread)
{
    if (!process.measure_count)
        return;
    thread->counters = module->start();
    thread->is_measuring = thread->counters;
    if (!thread->counters)
        PUBLISH(thread->nodes[NODE_FIRST_CALL].ticks, MEASURES_FAILED);
    /* Throttling must not take the time of reading them for a function's own. */
    uint64_t quickest = UINT32_MAX;
    for (int round = 0; round < 4; round++) {
        uint64_t start = clock_now();
        measures_read(thread);
        quickest = MIN(quickest, clock_now() - start);
    }
    thread->read_cost_ps = ticks_to_ns(quickest * 1000);
}

/* Destructors that run later get the last values. */
void measures_stop(struct thread *thread)
{
    if (thread->counters)
        module->stop(thread->counters);
    thread->counters = NULL;
}

static inline void read_values(struct thread *thread)
{
    thread->is_reading = true;
    uint32_t lost = thread->counters ? module->read(thread->counters, thread->values) : 0;
    thread->is_reading = false;
    if (UNLIKELY(lost))
        mark_as_lost(thread, lost);
}

void measures_read(struct thread *thread)
{
    if (!thread->is_measuring)
        return;
    read_values(thread);
    for (unsigned i = 0; i < process.measure_count; i++)
        thread->nodes[NODE_FIRST_CALL + i].calls = thread->values[i];
}

__attribute__((noinline)) static void put_long_record(struct thread *thread, uint64_t ticks,
                                                      size_t size)
{
    timeline_make_room(thread, record_words(size) + 1);
    timeline_append_record(thread, RECORD_MEASURES, ticks, thread->values, size);
}

void measures_put(struct thread *thread, uint32_t node, uint64_t ticks, bool is_enter)
{
    read_values(thread);
    const unsigned count = process.measure_count;
    struct journal_node *latest = &thread->nodes[NODE_FIRST_CALL];
    struct journal_node *totals = &thread->nodes[node + 1];
    for (unsigned i = 0; i < count; i++) {
        uint64_t value = latest[i].calls = thread->values[i];
        uint64_t total = totals[i].ticks;
        /* It may be in the other state already, after a signal handler's jump out of here. */
        if (LIKELY(stopwatch_runs(total) != is_enter))
            totals[i].ticks =
                is_enter ? stopwatch_started(total, value) : stopwatch_stopped(total, value);
    }
    size_t size = count * sizeof *thread->values;
    if (UNLIKELY(thread->slot->used_words + record_words(size) >= thread->word_limit ||
                 !timeline_try_short_record(thread, RECORD_MEASURES, ticks, thread->values, size)))
        put_long_record(thread, ticks, size);
}

void measures_repair(struct thread *thread, uint32_t node)
{
    thread->is_reading = false;
    struct journal_node *totals = &thread->nodes[node + 1];
    for (unsigned i = 0;
         node >= NODE_FIRST_CALL && node != NODE_HIDDEN && i < process.measure_count; i++)
        if (stopwatch_runs(totals[i].ticks))
            totals[i].ticks = stopwatch_stopped(totals[i].ticks, thread->values[i]);
}
