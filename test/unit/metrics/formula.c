#include "metrics/formula.h"

#include "base/memory.h"
#include "config/list.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

static const char *const counters[] = {"perf::PAGE-FAULTS",
                                       "FP_ARITH:128B_PACKED_DOUBLE",
                                       "perf::CS:u=1:k=1",
                                       "odd name-1",
                                       "zero",
                                       "absent"};
static const double values[] = {10, 3, 4, 5, 0, NAN};

static double value_of(const char *text)
{
    struct error error = {""};
    struct formula *formula = formula_compile(text, counters, COUNT_OF(counters), &error);
    assert_string_equal(error.text, "");
    double value = formula_evaluate(formula, values, 2, 8);
    formula_free(formula);
    return value;
}

static void assert_says(const struct error *error, const char *part)
{
    if (!strstr(error->text, part))
        fail_msg("\"%s\" lacks \"%s\"", error->text, part);
}

static void assert_refused(const char *text, const char *part)
{
    struct error error;
    assert_null(formula_compile(text, counters, COUNT_OF(counters), &error));
    assert_says(&error, part);
}

static void names_keep_their_signs(void **)
{
    assert_true(value_of("perf::PAGE-FAULTS/time") == 5);
    assert_true(value_of("perf::PAGE-FAULTS-calls-1") == 1);
    assert_true(value_of("perf::PAGE-FAULTS-perf::CS:u=1:k=1") == 6);
    assert_true(value_of("2*FP_ARITH:128B_PACKED_DOUBLE*1e3+1.e1") == 6010);
    assert_true(value_of("max({odd name-1}, time)") == 5);
    assert_true(value_of("zero == 0 ? 1 : calls / zero") == 1);
}

static void undefined_results_are_nan(void **)
{
    static const char *const texts[] = {"calls / zero", "1 / (1 / zero)", "min(1, zero / zero)",
                                        "1 / (1 / 0)",  "0 * absent",     "max(1, absent)",
                                        "ln(zero)",     "1e308 * calls"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_true(isnan(value_of(texts[i])));
}

static void a_blank_row_does_not_spoil_the_next(void **)
{
    struct error error;
    struct formula *formula = formula_compile("zero + 1 / time", counters, 5, &error);
    assert_true(formula_uses(formula, 4) && !formula_uses(formula, 0));
    assert_true(isnan(formula_evaluate(formula, values, 0, 1)));
    assert_true(formula_evaluate(formula, values, 4, 1) == 0.25);
    formula_free(formula);
}

static void mistakes_are_named(void **)
{
    assert_refused("perf::PAGE-FALTS", "did you mean perf::PAGE-FAULTS?");
    assert_refused("1 / tiem", "did you mean time?");
    assert_refused("sqr(calls)", "did you mean sqrt?");
    assert_refused("(calls", "\")\" is missing");
    assert_refused("calls time", "an operator is missing");
    assert_refused("calls *", "end of expression");
    assert_refused("1,5 * calls", "unexpected \",\"");
    assert_refused("calls = 3", "unexpected \"=\"");
    assert_refused("{zero", "unexpected \"{\"");
}

static void definitions_build_on_each_other(void **)
{
    static struct metric_list list;
    struct error error;
    setting_LIST item;
    for (const char *rest = " a [B, net] = max(x, 1),, b=2/a ,a = max(x, 1)";
         list_next(&rest, item);)
        assert_true(metrics_define(&list, item, &error));
    assert_int_equal(list.count, 2);
    assert_string_equal(list.metrics[0].unit, "B, net");
    assert_string_equal(list.metrics[1].formula, "2/(max(x, 1))");
    assert_false(metrics_define(&list, "a = 1", &error));
    assert_says(&error, "twice");
    assert_false(metrics_define(&list, "two words = 1", &error));
    assert_false(metrics_define(&list, "time = 1", &error));
    assert_false(metrics_define(&list, "empty = ", &error));
}

static void doubling_definitions_stop_growing(void **)
{
    static struct metric_list list;
    struct error error;
    char text[64] = "m0 = calls";
    for (int i = 1; metrics_define(&list, text, &error); i++)
        snprintf(text, sizeof text, "m%d = m%d + m%d", i, i - 1, i - 1);
    assert_says(&error, "more than 2047 bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_keep_their_signs),
        cmocka_unit_test(undefined_results_are_nan),
        cmocka_unit_test(a_blank_row_does_not_spoil_the_next),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(definitions_build_on_each_other),
        cmocka_unit_test(doubling_definitions_stop_growing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
