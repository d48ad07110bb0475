#include "analysis/finding.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

static void expect_ranks(const struct place *place, const char *expected)
{
    char *text = place_ranks_text(place);
    assert_string_equal(text, expected);
    free(text);
}

static void ranks_are_told_briefly(void **)
{
    struct place place = {};
    place_add_rank(&place, 3);
    place_add_rank(&place, 3);
    expect_ranks(&place, "rank 3");
    place_add_rank(&place, 4);
    place_add_rank(&place, 7);
    expect_ranks(&place, "ranks 3-4, 7");
    for (uint32_t rank = 10; rank < 1000; rank += 2)
        place_add_rank(&place, rank);
    expect_ranks(&place, "ranks 3-4, 7, 10, 12, 14, 16 and 491 more");
    place_free(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(ranks_are_told_briefly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
