#include "filter/filter.h"

#include "base/memory.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#define REGIONS(rules) "SCOREP_REGION_NAMES_BEGIN\n" rules "\nSCOREP_REGION_NAMES_END\n"
#define FILES(rules) "SCOREP_FILE_NAMES_BEGIN\n" rules "\nSCOREP_FILE_NAMES_END\n"

static char said[1024];

static void remember(const char *sentence)
{
    snprintf(said, sizeof said, "%s", sentence);
}

static struct filter *create(const char *text, const char *include, const char *exclude)
{
    static struct settings settings;
    FILE *file = tmpfile();
    fputs(text, file);
    fflush(file);
    snprintf(settings.filter, sizeof settings.filter, "/proc/self/fd/%d", fileno(file));
    snprintf(settings.include, sizeof settings.include, "%s", include);
    snprintf(settings.exclude, sizeof settings.exclude, "%s", exclude);
    said[0] = '\0';
    struct filter *filter = filter_create(&settings, &(struct complaints){.say = remember});
    fclose(file);
    assert_non_null(filter);
    return filter;
}

static void files_mean_what_they_do_in_score_p(void **)
{
    static const struct example {
        bool excluded;
        const char *text, *name, *mangled, *file;
    } cases[] = {
        {false, "", "f", "f", "/a.c"},
        {true, REGIONS("EXCLUDE e f\n g"), "g", "g", ""},
        {false, REGIONS("EXCLUDE f"), "ff", "ff", ""},
        {false, REGIONS("EXCLUDE ff"), "f", "f", ""},
        {false, REGIONS("EXCLUDE * INCLUDE f"), "f", "f", ""},
        {true, REGIONS("INCLUDE f EXCLUDE *"), "f", "f", ""},
        {true, REGIONS("EXCLUDE f INCLUDE f*") REGIONS("EXCLUDE [d-g]"), "f", "f", ""},
        {true, REGIONS("EXCLUDE a?c*"), "abc", "abc", ""},
        {true, REGIONS("EXCLUDE MANGLED _Z1fi"), "f(int)", "_Z1fi", ""},
        {false, REGIONS("EXCLUDE MANGLED f*"), "f(int)", "_Z1fi", ""},
        {true, REGIONS("EXCLUDE MANGLED x DEMANGLED f(*)"), "f(int)", "_Z1fi", ""},
        {false, REGIONS("EXCLUDE MANGLED _Z* INCLUDE f*"), "f(int)", "_Z1fi", ""},
        {true, REGIONS("INCLUDE f* EXCLUDE MANGLED _Z*"), "f(int)", "_Z1fi", ""},
        {true, REGIONS("EXCLUDE MANGLED phase"), "phase", "", ""},
        {true, REGIONS("EXCLUDE f(int,\\ char\\*)"), "f(int, char*)", "_Z1fiPc", ""},
        {false, REGIONS("EXCLUDE f(char\\*)"), "f(char**)", "_Z1fPPc", ""},
        {true, REGIONS("EXCLUDE A::operator[](int)"), "A::operator[](int)", "_ZN1AixEi", ""},
        {true, REGIONS("EXCLUDE A::operator()"), "A::operator()(void (*)()) const", "_ZN", ""},
        {false, REGIONS("EXCLUDE step"), "step(1)", "step(1)", ""},
        {true, REGIONS("EXCLUDE foo_"), "foo", "foo_", ""},
        {true, REGIONS("EXCLUDE __m_MOD_foo"), "m::foo", "__m_MOD_foo", ""},
        {true, REGIONS("EXCLUDE foo"), "m::foo", "__m_MOD_foo", ""},
        {false, REGIONS("EXCLUDE *_*"), "m::foo", "__m_MOD_foo", ""},
        {true, REGIONS("EXCLUDE a\\#1#comment"), "a#1", "", ""},
        {false, REGIONS("EXCLUDE e # f"), "f", "f", ""},
        {true, REGIONS("EXCLUDE \\INCLUDE"), "INCLUDE", "", ""},
        {true, "\xef\xbb\xbfSCOREP_REGION_NAMES_BEGIN\r\n\tEXCLUDE f\r\n", "f", "f", ""},
        {true, FILES("EXCLUDE */lib/*") REGIONS("INCLUDE f"), "f", "f", "/x/lib/y/a.c"},
        {true, FILES("INCLUDE *") REGIONS("EXCLUDE f"), "f", "f", "/a.c"},
        {false, FILES("EXCLUDE * INCLUDE *.c"), "f", "f", "/a.c"},
        {true, FILES("EXCLUDE a.c"), "f", "f", "/x/a.c"},
        {false, FILES("EXCLUDE *"), "f", "f", ""},
    };
    for (const struct example *each = cases; each < cases + COUNT_OF(cases); each++) {
        struct filter *filter = create(each->text, "", "");
        assert_string_equal(said, "");
        if (filter_excludes(filter, each->name, each->mangled, each->file) != each->excluded)
            fail_msg("%s under %s", each->name, each->text);
        filter_free(filter);
    }
}

static void each_of_the_three_can_exclude(void **)
{
    struct filter *filter = create(REGIONS("EXCLUDE sf INCLUDE se x"), "s*, f(int, int)", "se");
    assert_false(filter_excludes(filter, "solve", "solve", ""));
    assert_false(filter_excludes(filter, "f(int, int)", "_Z1fii", ""));
    assert_true(filter_excludes(filter, "sf", "sf", ""));
    assert_true(filter_excludes(filter, "se", "se", ""));
    assert_true(filter_excludes(filter, "x", "x", ""));
    filter_free(filter);
}

static void a_wrong_file_is_named_and_has_no_effect(void **)
{
    static const char *const cases[][2] = {
        {"EXCLUDE f", ":1: \"EXCLUDE\" needs SCOREP_REGION_NAMES_BEGIN"},
        {REGIONS("f"), ":2: \"f\" needs INCLUDE or EXCLUDE"},
        {REGIONS("MANGLED f"), ":2: \"MANGLED\" needs INCLUDE or EXCLUDE"},
        {REGIONS("exclude f"), ":2: \"exclude\" is no keyword, but is near to EXCLUDE"},
        {REGIONS("EXCLUDE f\r\nSCOREP_REGION_NAME_END"), ":3: \"SCOREP_REGION_NAME_END\" is no"},
        {REGIONS("EXCLUDE f \\\n g"), ":2: \"\\\" ends its line with a backslash"},
        {REGIONS("EXCLUDE f\n" FILES("")), "needs SCOREP_REGION_NAMES_END"},
        {FILES("EXCLUDE * MANGLED"), "is for region names"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct filter *filter = create(cases[i][0], "", "g");
        if (!strstr(said, cases[i][1]))
            fail_msg("%s gave: %s", cases[i][0], said);
        assert_false(filter_excludes(filter, "f", "f", "/a.c"));
        assert_true(filter_excludes(filter, "g", "g", "/a.c"));
        filter_free(filter);
    }
}

/* Trying each rule on each name would take 10^10 steps, and meet the test's time limit. */
static void a_rule_for_each_of_many_functions(void **)
{
    enum { COUNT = 200000 };
    char *text = NULL, name[32];
    FILE *stream = open_memstream(&text, &(size_t){});
    fputs("SCOREP_REGION_NAMES_BEGIN EXCLUDE\n", stream);
    for (int i = 0; i < COUNT; i += 2)
        fprintf(stream, i % 4 ? "function_%d_\n" : "function_%d_*\n", i);
    fclose(stream);
    struct filter *filter = create(text, "", "");
    for (int i = 0; i < COUNT; i++) {
        snprintf(name, sizeof name, "function_%d_", i);
        assert_int_equal(filter_excludes(filter, name, name, ""), i % 2 == 0);
    }
    filter_free(filter);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_mean_what_they_do_in_score_p),
        cmocka_unit_test(each_of_the_three_can_exclude),
        cmocka_unit_test(a_wrong_file_is_named_and_has_no_effect),
        cmocka_unit_test(a_rule_for_each_of_many_functions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
