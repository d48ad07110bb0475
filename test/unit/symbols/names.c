#include "symbols/names.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void suffixes_are_told_apart(void **)
{
    static const struct {
        const char *symbol, *base, *stem;
        bool is_clone;
    } cases[] = {
        {"f", "f", "f", false},
        {"f@@V2.1", "f", "f", false},
        {"f.part.0", "f", "f", true},
        {"f.constprop.12.isra.0.cold", "f", "f", true},
        {"f.part.0.lto_priv.0", "f", "f", true},
        {"f.lto_priv.1", "f", "f.lto_priv.1", false},
        {"f.llvm.8812.cold.1", "f", "f.llvm.8812", true},
        {"inner.0.isra.0", "inner", "inner.0", true},
        {"f._omp_fn.0", "f._omp_fn.0", "f._omp_fn.0", false},
        {".omp_outlined..1", ".omp_outlined..1", ".omp_outlined..1", false},
        {"__m.part_MOD_f.part.0", "__m.part_MOD_f", "__m.part_MOD_f", true},
        {".cold", ".cold", ".cold", false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct name_parts parts = name_split(cases[i].symbol);
        assert_int_equal(parts.base, strlen(cases[i].base));
        assert_int_equal(parts.stem, strlen(cases[i].stem));
        assert_int_equal(parts.is_clone, cases[i].is_clone);
    }
}

static void expect_name(const char *mangled, bool is_fortran, const char *expected)
{
    char *name = name_demangle(mangled, is_fortran);
    assert_string_equal(name, expected);
    free(name);
}

static void each_compilers_spelling_is_decoded(void **)
{
    expect_name("_ZNK4Mesh4areaEi", false, "Mesh::area(int) const");
    expect_name("__heat_flow_MOD_step_", false, "heat_flow::step_");
    expect_name("__heat.inner_MOD_step", false, "heat::step");
    expect_name("_QMheatPstep", false, "heat::step");
    expect_name("_QMheatSinnerFhostPstep", false, "heat::step");
    expect_name("_QFhostPstep", false, "step");
    expect_name("step_", true, "step");
}

static void a_name_is_readable_up_to_its_constraint(void **)
{
    static const char *const cases[][2] = {
        {"_Z4cubeIiQ8integralIT_EES0_S0_", "cube<int>"},
        {"_Z2sqITkSt14floating_pointdET_S0_", "sq<"},
        {"_ZN2LQIiE3endEvQ12common_rangeIT_E", "LQ<int>::end()"},
        {"_ZN3FooIiEFeqERKS0_S2_", "operator==(Foo<int> const&, Foo<int> const&)"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *name = name_demangle(cases[i][0], false);
        assert_non_null(strstr(name, cases[i][1]));
        free(name);
    }
}

static void other_names_stay_as_written(void **)
{
    const char *const names[] = {"f", "i", "_Z", "_ZN4Mesh", "__MOD_f", "__m_MOD_", "_Q", "_", ""};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        expect_name(names[i], true, names[i]);
    expect_name("step_", false, "step_");
}

static void long_cxx_names_are_demangled(void **)
{
    enum { LENGTH = 5000 };
    char mangled[LENGTH + 8] = "_Z5000";
    memset(mangled + 6, 'v', LENGTH + 1);
    char *name = name_demangle(mangled, false);
    assert_int_equal(strlen(name), LENGTH + strlen("()"));
    free(name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(suffixes_are_told_apart),
        cmocka_unit_test(each_compilers_spelling_is_decoded),
        cmocka_unit_test(a_name_is_readable_up_to_its_constraint),
        cmocka_unit_test(other_names_stay_as_written),
        cmocka_unit_test(long_cxx_names_are_demangled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
