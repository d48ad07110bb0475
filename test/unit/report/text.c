#include "base/text.h"
#include "base/memory.h"
#include "report/fit.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void expect(char *text, const char *expected)
{
    assert_string_equal(text, expected);
    free(text);
}

static void units_round_to_three_digits(void **)
{
    assert_string_equal(format_duration(NUMBER_TEXT, 0), "0 ns");
    assert_string_equal(format_duration(NUMBER_TEXT, 999), "999 ns");
    assert_string_equal(format_duration(NUMBER_TEXT, 1050), "1.05 us");
    assert_string_equal(format_duration(NUMBER_TEXT, 9996), "10.0 us");
    assert_string_equal(format_duration(NUMBER_TEXT, 999600), "1.00 ms");
    assert_string_equal(format_duration(NUMBER_TEXT, 725000000000), "12m 05s");
    assert_string_equal(format_duration(NUMBER_TEXT, UINT64_MAX), "5124095h 34m");
    assert_string_equal(format_bytes(NUMBER_TEXT, 1023), "1023 B");
    assert_string_equal(format_bytes(NUMBER_TEXT, 3 << 19), "1.50 MiB");
    assert_string_equal(format_bytes(NUMBER_TEXT, UINT64_MAX), "16.0 EiB");
    assert_string_equal(format_count(NUMBER_TEXT, 1000), "1,000");
    assert_string_equal(format_count(NUMBER_TEXT, UINT64_MAX), "18,446,744,073,709,551,615");
}

static void text_stays_text(void **)
{
    expect(text_escape("\x1b[2J\n\xc2\x9b\xc3\xa9", TEXT_TERMINAL), "\\x1b[2J\\n\\u009b\xc3\xa9");
    expect(text_escape("\xc0\x80\xed\xa0\x80\xe2", TEXT_TERMINAL),
           "\\xc0\\x80\\xed\\xa0\\x80\\xe2");
    expect(text_escape("\"\\\x01\xff", TEXT_JSON), "\"\\\"\\\\\\u0001\\\\xff\"");
    expect(text_escape(" =1,\"2\"", TEXT_CSV), "\"' =1,\"\"2\"\"\"");
}

static void names_lose_the_least_telling_part_first(void **)
{
    static const struct {
        size_t width;
        const char *text;
    } steps[] = {
        {70, "lib::Grid<std::pair<int, long> >::solve<double>(int, char) const"},
        {60, "lib::Grid<std::pair<...> >::solve<double>(int, char) const"},
        {55, "lib::Grid<std::pair<...> >::solve<double>(...) const"},
        {40, "lib::Grid<...>::solve<...>(...) const"},
        {32, "lib::Grid<>::solve<>(...) const"},
        {26, "...::solve<>(...) const"},
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        expect(fit_name(format_text("unsigned long %s", steps[0].text), steps[i].width),
               steps[i].text);
    expect(fit_name(copy_text("Log<char, long>::operator<<(char const*)"), 30),
           "Log<...>::operator<<(...)");
    expect(fit_name(copy_text("(anonymous namespace)::f(int, int)"), 30),
           "(anonymous namespace)::f(...)");
    expect(fit_name(copy_text("a_rather_long_c_function"), 13), "a_rat...ction");
    expect(fit_name(copy_text("!$omp barrier @heat.c:12 in ns::relax(double*)"), 40),
           "!$omp barrier @heat.c:12 in ns::relax");
    expect(fit_name(copy_text("!$omp barrier @heat.c:12 in ns::relax(double*)"), 30),
           "!$omp barrier @heat.c:12");
    expect(fit_name(copy_text("!$omp barrier @lib.so+0x12 in void solver::relax<2>(int)"), 22),
           "barrier in ...r::relax");
    expect(bare_name(copy_text("ns::A<int>::operator()(int) const")), "ns::A::operator()");
}

static void any_name_fits_any_width(void **)
{
    static const char *const pieces[] = {
        "<",  ">",    "(",     ")",   "::",           " ",       "operator", "x", "->",
        " @", " in ", "!$omp", "+0x", "\xe6\x97\xa5", "\xcc\x81"};
    assert_int_equal(text_width("\xe6\x97\xa5"
                                "e\xcc\x81"),
                     3);
    unsigned seed = 1;
    for (int round = 0; round < 20000; round++) {
        char name[512], *end = name;
        for (int count = 1 + rand_r(&seed) % 40; count > 0; count--)
            end = stpcpy(end, pieces[rand_r(&seed) % COUNT_OF(pieces)]);
        size_t width = 3 + rand_r(&seed) % 40;
        char *fitted = fit_name(copy_text(name), width);
        assert_in_range(text_width(fitted), 0, width);
        expect(text_escape(fitted, TEXT_TERMINAL), fitted); /* no character was split */
        free(fitted);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_round_to_three_digits),
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(names_lose_the_least_telling_part_first),
        cmocka_unit_test(any_name_fits_any_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
