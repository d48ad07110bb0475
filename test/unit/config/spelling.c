#include "config/spelling.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static const char *nearest(const char *word)
{
    static const char *const rights[] = {"off",         "output",     "trace",
                                         "trace_limit", "trace_last", NULL};
    struct guess guess = {.word = word};
    for (const char *const *right = rights; *right; right++)
        guess_consider(&guess, *right);
    return guess.nearest;
}

static void slips_find_the_nearest_word(void **)
{
    assert_string_equal(nearest("tarce"), "trace");
    assert_string_equal(nearest("of"), "off");
    assert_string_equal(nearest("trace_limt"), "trace_limit");
    assert_string_equal(nearest("Trace-Last"), "trace_last");
}

static void parts_find_the_whole(void **)
{
    assert_string_equal(nearest("limit"), "trace_limit");
    assert_string_equal(nearest("output_directory_with_a_name_longer_than_any_option_has"),
                        "output");
}

static void strangers_find_nothing(void **)
{
    assert_null(nearest("colour"));
    assert_null(nearest("x"));
    assert_null(nearest(""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slips_find_the_nearest_word),
        cmocka_unit_test(parts_find_the_whole),
        cmocka_unit_test(strangers_find_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
