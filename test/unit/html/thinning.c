#include "html/thinning.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#define DEPTH 6

/* A random walk through calls, whose pauses differ by orders of magnitude. */
static void walk(struct spans *spans, unsigned seed, uint64_t *calls, uint64_t *busy)
{
    uint64_t ns = 0, starts[DEPTH];
    for (uint32_t depth = 0, step = 0; step < 50000 || depth; step++) {
        unsigned scale = rand_r(&seed) % 20;
        ns += (uint64_t)rand_r(&seed) % (1U << scale);
        if (!depth || (depth < DEPTH && step < 50000 && rand_r(&seed) % 2)) {
            starts[depth++] = ns;
            continue;
        }
        depth--;
        spans_add(spans, depth, rand_r(&seed) % 5, starts[depth], ns);
        calls[depth]++;
        busy[depth] += ns - starts[depth];
    }
}

static void blocks_keep_calls_time_and_order(void **)
{
    for (unsigned seed = 0; seed < 20; seed++) {
        struct spans spans = {.most = 2 * SPAN_LEVELS + 200 * seed};
        uint64_t calls[DEPTH] = {}, busy[DEPTH] = {}, ends[DEPTH] = {};
        walk(&spans, seed, calls, busy);
        assert_true(spans.grain && spans.count <= spans.most);
        for (const struct span *span = spans.items; span < spans.items + spans.count; span++) {
            assert_true(span->start >= ends[span->depth] && span->busy <= span->end - span->start);
            assert_true(span->calls == 1 || span->end - span->start <= 2 * spans.grain);
            ends[span->depth] = span->end;
            calls[span->depth] -= span->calls;
            busy[span->depth] -= span->busy;
        }
        for (int depth = 0; depth < DEPTH; depth++)
            assert_true(!calls[depth] && !busy[depth]);
        free(spans.items);
    }
}

static void readings_keep_a_spike_and_both_ends(void **)
{
    struct readings readings = {.most = 4};
    for (uint64_t ns = 0; ns <= 10000; ns++)
        readings_add(&readings, ns, ns == 777 ? 1e6 : (double)ns);
    assert_true(readings.items[0].ns == 0 && readings.items[1].greatest == 1e6);
    assert_true(readings.items[readings.count - 1].value == 10000);
    free(readings.items);
}

static void a_sample_is_fair_to_each_step_of_a_loop(void **)
{
    struct sample sample = {.most = 4000};
    uint32_t picked[8] = {};
    for (uint32_t i = 0; i < 1000000; i++)
        sample_add(&sample, (struct pick){.from = i % 8});
    for (uint32_t i = 0; i < sample.count; i++)
        picked[sample.items[i].from]++;
    assert_in_range(sample.count, 2000, 4000);
    for (int i = 0; i < 8; i++)
        assert_in_range(picked[i], sample.count / 10, sample.count / 6);
    free(sample.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(blocks_keep_calls_time_and_order),
                                       cmocka_unit_test(readings_keep_a_spike_and_both_ends),
                                       cmocka_unit_test(a_sample_is_fair_to_each_step_of_a_loop)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
