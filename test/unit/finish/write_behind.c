#include "finish/write_behind.h"

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

static void failure_outlasts_writes_to_another_file(void **)
{
    static const char chunk[1 << 20];
    FILE *full = fopen("/dev/full", "w"), *other = fopen("/dev/null", "w");
    assert_true(full && other);
    write_behind_allow(chunk);
    assert_int_equal(fwrite(chunk, sizeof chunk, 1, full), 1);
    assert_int_equal(fwrite(chunk, sizeof chunk, 1, other), 1);
    assert_int_equal(fclose(other), 0);
    assert_int_equal(fclose(full), EOF);
    assert_int_equal(errno, ENOSPC);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(failure_outlasts_writes_to_another_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
