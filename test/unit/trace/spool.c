/* The containers that keep pairing within bounded memory. */
#include "trace/spool.h"
#include "trace/queues.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define ITEMS 50000

struct item {
    uint64_t value, padding[2];
};

static struct item *item_at(struct spool *spool, uint64_t index, bool to_change)
{
    return spool_at(spool, index, to_change);
}

static void spools_share_a_file_and_keep_changes(void **)
{
    struct scratch scratch;
    struct error error;
    struct spool spools[2];
    assert_true(scratch_open(&scratch, &error));
    for (size_t s = 0; s < 2; s++)
        spool_init(&spools[s], &scratch, sizeof(struct item));
    for (uint64_t i = 0; i < ITEMS; i++)
        for (size_t s = 0; s < 2; s++) {
            *(struct item *)spool_append(&spools[s]) = (struct item){.value = 2 * i + s};
            if (i % 100 == 0)
                item_at(&spools[s], i / 100, true)->value += ITEMS;
            if (i % 7001 == 0)
                spool_rest(&spools[s]);
        }
    for (uint64_t i = ITEMS; i-- > 0;)
        for (size_t s = 0; s < 2; s++)
            assert_int_equal(item_at(&spools[s], i, false)->value,
                             2 * i + s + (i < ITEMS / 100 ? ITEMS : 0));
    assert_true(scratch_is_sound(&scratch, &error));
    spool_free(&spools[0]);
    spool_free(&spools[1]);
    scratch_close(&scratch);
}

static void a_failed_write_is_reported_and_reads_as_zeros(void **)
{
    struct scratch scratch = {.descriptor = -1, .directory = "/place"};
    struct spool spool;
    struct error error;
    spool_init(&spool, &scratch, sizeof(struct item));
    for (uint64_t i = 0; i < ITEMS; i++)
        *(struct item *)spool_append(&spool) = (struct item){.value = 1};
    assert_int_equal(item_at(&spool, 0, false)->value, 0);
    assert_false(scratch_is_sound(&scratch, &error));
    assert_non_null(strstr(error.text, "/place"));
    spool_free(&spool);
}

static void add_up(void *sum, void *item)
{
    *(uint64_t *)sum += *(uint64_t *)item;
}

static void queues_keep_order_and_forget_keys(void **)
{
    enum { KEYS = 1000 };
    struct queues queues = {};
    for (uint64_t i = 0; i < 3 * KEYS; i++)
        *(uint64_t *)queues_push(&queues, (struct queue_key){i % KEYS, 1}, sizeof i) = i;
    for (uint64_t i = 0; i < 3 * KEYS - 1; i++) {
        struct queue_key key = {i % KEYS, 1};
        assert_int_equal(*(uint64_t *)queues_first(&queues, key), i);
        queues_pop(&queues, key);
    }
    assert_int_equal(queues.key_count, 1);
    assert_null(queues_first(&queues, (struct queue_key){KEYS - 1, 0}));
    uint64_t left = 0;
    queues_drain(&queues, add_up, &left);
    assert_int_equal(left, 3 * KEYS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spools_share_a_file_and_keep_changes),
        cmocka_unit_test(a_failed_write_is_reported_and_reads_as_zeros),
        cmocka_unit_test(queues_keep_order_and_forget_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
