#include "counters/library.h"

#include "config/installed.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

const struct private_papi *papi;

static bool is_initialised;
static struct error failure; /* loading is tried once */
static typeof(PAPI_is_initialized) *program_is_initialised;

static const struct private_papi *open_module(void)
{
    char path[PATH_MAX];
    if (!find_installed(MODULES_FROM_COMMAND "/papi.so", "papi.so", path)) {
        fail(&failure, "Furrow's module papi.so is not installed");
        return NULL;
    }
    void *module = dlmopen(LM_ID_NEWLM, path, RTLD_NOW);
    if (!module)
        fail(&failure, "PAPI cannot be loaded: %s", dlerror());
    return module ? dlsym(module, "furrow_private_papi") : NULL;
}

static int copy_path_of_papi(struct dl_phdr_info *object, size_t, void *path)
{
    *(const char **)path = object->dlpi_name;
    return strstr(object->dlpi_name, "/libpapi.so") != NULL;
}

/* It may belong to a plugin, outside the global scope. The handle keeps it loaded. */
static void find_papi_of_program(void)
{
    const char *path = NULL;
    void *library = dl_iterate_phdr(copy_path_of_papi, (void *)&path)
                        ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD)
                        : NULL;
    if (library)
        program_is_initialised = dlsym(library, "PAPI_is_initialized");
}

bool program_has_papi(void)
{
    return program_is_initialised;
}

bool program_uses_papi(void)
{
    return program_is_initialised && program_is_initialised() != PAPI_NOT_INITED;
}

bool papi_load(struct error *why)
{
    if (!papi && !*failure.text) {
        find_papi_of_program();
        papi = open_module();
    }
    if (!is_initialised && !*failure.text) {
        int status = papi->initialise();
        is_initialised =
            status == PAPI_OK || fail(&failure, "PAPI does not start: %s", papi->strerror(status));
    }
    if (!is_initialised)
        *why = failure;
    return is_initialised;
}

void papi_forget_parent(void)
{
    if (is_initialised)
        papi->close_inherited();
    is_initialised = false;
}

void papi_enter_thread(void)
{
    if (papi)
        papi->welcome_thread();
}

void papi_leave_thread(void)
{
    if (is_initialised)
        papi->unregister_thread();
}
