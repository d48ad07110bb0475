#include "config/values.h"
#include "base/memory.h"
#include "config/options.h"

#include <stdlib.h>
#include <string.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define GIB (1ULL << 30)
#define SECOND 1000000000ULL

static uint64_t quantity(const struct value_type *type, const char *text)
{
    uint64_t value = 7;
    struct short_text why = {""};
    if (!type->parse(text, &value, &why))
        fail_msg("\"%s\" was refused: %s", text, why.text);
    return value;
}

static void assert_refused(const struct value_type *type, const char *text, const char *reason)
{
    uint64_t value = 7;
    struct short_text why = {""};
    if (type->parse(text, &value, &why))
        fail_msg("\"%s\" was accepted", text);
    assert_int_equal(value, 7);
    assert_string_equal(why.text, reason);
}

static void truths_in_any_spelling(void **)
{
    const char *words[] = {"false", "true", "OFF", "ON", "No", "yes", "0", "1", ".FALSE.", " on\r"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        bool value = i % 2 == 0;
        struct short_text why;
        assert_true(type_BOOL.parse(words[i], &value, &why));
        assert_int_equal(value, i % 2);
    }
    assert_refused(&type_BOOL, "ture", "did you mean \"true\"?");
    assert_refused(&type_BOOL, "2", "");
    assert_refused(&type_BOOL, "", "");
}

static void sizes(void **)
{
    const char *two_gib[] = {"2G",
                             "2g",
                             "2GiB",
                             "2 GB",
                             " 2G\r",
                             "2048M",
                             "2.0G",
                             "+2G",
                             "2147483648",
                             "2.147483648e9",
                             "2.00000000000000000000000G"};
    for (size_t i = 0; i < COUNT_OF(two_gib); i++)
        assert_int_equal(quantity(&type_SIZE, two_gib[i]), 2 * GIB);
    assert_int_equal(quantity(&type_SIZE, "1.5G"), 3 * GIB / 2);
    assert_int_equal(quantity(&type_SIZE, ".1K"), 102);
    assert_int_equal(quantity(&type_SIZE, "0e999999999999"), 0);
    assert_int_equal(quantity(&type_SIZE, "9223372036854775807"), INT64_MAX);
}

static void wrong_sizes(void **)
{
    const char *huge[] = {"9223372036854775808", "18446744073709551617", "8388608T",
                          "1e99999999999"};
    for (size_t i = 0; i < COUNT_OF(huge); i++)
        assert_refused(&type_SIZE, huge[i], "that is too large");
    const char *nonsense[] = {"", "G", ".", "1,5G", "1.2.3", "0x10", "2X", "nan", "1 000"};
    for (size_t i = 0; i < COUNT_OF(nonsense); i++)
        assert_refused(&type_SIZE, nonsense[i], "");
    assert_refused(&type_SIZE, "-1", "it cannot be negative");
    assert_refused(&type_SIZE, "1.5", "that is not a whole number of the smallest unit");
    assert_refused(&type_SIZE, "2GBi", "did you mean \"2GiB\"?");
}

static void durations(void **)
{
    assert_int_equal(quantity(&type_DURATION, "500ms"), SECOND / 2);
    assert_int_equal(quantity(&type_DURATION, "2m"), 120 * SECOND);
    assert_int_equal(quantity(&type_DURATION, "2 minutes"), 120 * SECOND);
    assert_int_equal(quantity(&type_DURATION, "1.5h"), 5400 * SECOND);
    assert_int_equal(quantity(&type_DURATION, "30"), 30 * SECOND);
    assert_int_equal(quantity(&type_DURATION, "2.5e-3"), 2500000);
    assert_refused(&type_DURATION, "1e-12", "that is not a whole number of the smallest unit");
    assert_refused(&type_DURATION, "1h30m", "");
    assert_refused(&type_DURATION, "10:00", "");
    assert_refused(&type_DURATION, "200000d", "that is too large");
}

static void printed_quantities_read_back(void **)
{
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < 20000; i++) {
        const struct value_type *type = i % 2 ? &type_SIZE : &type_DURATION;
        uint64_t value = (uint64_t)nrand48(seed) >> nrand48(seed) % 31;
        for (long factors = nrand48(seed) % 4; factors > 0; factors--)
            value *= i % 2 ? 1024 : 1000;
        struct short_text scratch;
        assert_int_equal(quantity(type, type->print(&value, &scratch)), value);
    }
}

static void paths(void **)
{
    setting_PATH path;
    struct short_text why;
    setenv("HOME", "/users/me", 1);
    assert_true(type_PATH.parse("~/runs", path, &why));
    assert_string_equal(path, "/users/me/runs");
    assert_true(type_PATH.parse("~runs ", path, &why));
    assert_string_equal(path, "~runs ");

    char *long_path = format_text("%*s", PATH_MAX, "x");
    assert_refused(&type_PATH, long_path, "that is too long for a path");
    assert_true(type_PATH.parse(long_path + 1, path, &why));
    assert_string_equal(path, long_path + 1);
    free(long_path);
    unsetenv("HOME");
    assert_refused(&type_PATH, "~", "HOME is not set");
}

static void every_default_is_a_right_value(void **)
{
    struct settings settings;
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const struct option_row *option = &option_rows[i];
        struct short_text why;
        assert_true(
            option->type->parse(option->fallback, (char *)&settings + option->offset, &why));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(truths_in_any_spelling),
        cmocka_unit_test(sizes),
        cmocka_unit_test(wrong_sizes),
        cmocka_unit_test(durations),
        cmocka_unit_test(printed_quantities_read_back),
        cmocka_unit_test(paths),
        cmocka_unit_test(every_default_is_a_right_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
