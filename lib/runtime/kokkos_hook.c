#include "runtime/kokkos_hook.h"

#include "runtime/helper.h"
#include "runtime/injection.h"
#include "runtime/system.h"

#include <stdlib.h>
#include <string.h>

/* Kokkos 3.7 and later know the first, and warn of the second. */
static const char new_variable[] = "KOKKOS_TOOLS_LIBS", old_variable[] = "KOKKOS_PROFILE_LIBRARY";

struct finding {
    const char *variable;
    bool has_shared_furrow; /* else the module would bring in a second runtime */
};

static int look_at(struct dl_phdr_info *module, size_t, void *state)
{
    struct finding *finding = state;
    bool is_furrow = strstr(module->dlpi_name, "libfurrow.so");
    finding->has_shared_furrow |= is_furrow;
    if (finding->variable || is_furrow || strstr(module->dlpi_name, "/libc.so") ||
        !bytes_hold(module_symbol_names(module), "dlopen"))
        return 0;
    struct bytes constants = module_constants(module);
    if (bytes_hold(constants, old_variable))
        finding->variable = bytes_hold(constants, new_variable) ? new_variable : old_variable;
    return 0;
}

/* Kokkos ends a program whose options name another tool than the variable does. */
static bool has_other_tool(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strstr(argv[i], "-kokkos-tools-lib"))
            return true;
    return getenv(new_variable) || getenv(old_variable);
}

void kokkos_hook_set(int argc, char **argv)
{
    struct shield shield;
    shield_raise(&shield);
    struct finding finding = {};
    if (!has_other_tool(argc, argv))
        dl_iterate_phdr(look_at, &finding);
    if (finding.variable && finding.has_shared_furrow) {
        if (!*helper_directory)
            helper_locate();
        inject_module(finding.variable, "kokkos.so");
    }
    shield_lower(&shield);
}
