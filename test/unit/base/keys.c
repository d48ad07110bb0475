#include "base/keys.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void numbers_survive_growth(void **)
{
    enum { COUNT = 50000 };
    struct keys keys = {};
    for (uint64_t i = 0; i < COUNT; i++)
        assert_int_equal(keys_add(&keys, &i, sizeof i), i);
    for (uint64_t i = 0; i < COUNT; i++) {
        assert_int_equal(keys_add(&keys, &i, sizeof i), i);
        assert_int_equal(keys_find(&keys, &i, sizeof i), i);
        assert_memory_equal(keys_get(&keys, (uint32_t)i), &i, sizeof i);
    }
    assert_int_equal(keys.count, COUNT);
    keys_free(&keys);
}

static void length_is_part_of_a_key(void **)
{
    struct keys keys = {};
    assert_int_equal(keys_find(&keys, "", 0), KEY_ABSENT);
    for (size_t size = 0; size < 4; size++)
        assert_int_equal(keys_add(&keys, "ab\0", size), size);
    assert_string_equal(keys_get(&keys, 1), "a");
    assert_int_equal(keys_find(&keys, "b", 1), KEY_ABSENT);
    keys_free(&keys);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_survive_growth),
        cmocka_unit_test(length_is_part_of_a_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
