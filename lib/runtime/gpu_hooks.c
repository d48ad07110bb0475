/* Only modules that call dlopen(), as CUDA's runtime and NVTX do, are searched for them. */
#include "runtime/gpu_hooks.h"

#include "journal/gpu.h"
#include "runtime/definitions.h"
#include "runtime/helper.h"
#include "runtime/injection.h"
#include "runtime/process.h"
#include "runtime/system.h"

#include <dlfcn.h>
#include <stdlib.h>

#define CUDA_VARIABLE "CUDA_INJECTION64_PATH"

static const char nvtx_variable[] = "NVTX_INJECTION64_PATH";
static const char cuda_error_name[] = "cudaErrorInsufficientDriver";

static struct survey {
    bool has_searched;
    bool has_cuda, has_nvtx, has_openacc;
    bool has_driver, has_module, has_shared_furrow;
} survey;

static void search_constants(const struct dl_phdr_info *module)
{
    struct bytes constants = module_constants(module);
    survey.has_cuda = bytes_hold(constants, cuda_error_name);
    survey.has_nvtx = survey.has_nvtx || survey.has_cuda || bytes_hold(constants, nvtx_variable);
}

static int look_at(struct dl_phdr_info *module, size_t, void *)
{
    const char *path = module->dlpi_name;
    survey.has_driver |= strstr(path, "/libcuda.so") != NULL;
    survey.has_cuda |= survey.has_driver || strstr(path, "/libcudart.so");
    survey.has_module |= strstr(path, "/furrow/" CUDA_MODULE) != NULL;
    survey.has_shared_furrow |= strstr(path, "libfurrow.so") != NULL;
    if (survey.has_searched || strstr(path, "/libc.so") || strstr(path, "/libgomp"))
        return 0;
    struct bytes names = module_symbol_names(module);
    survey.has_openacc = survey.has_openacc || bytes_hold(names, "GOACC_");
    if (!survey.has_cuda && bytes_hold(names, "dlopen"))
        search_constants(module);
    return 0;
}

static void take_survey(void)
{
    dl_iterate_phdr(look_at, NULL);
    survey.has_searched = true;
}

/* libgomp may have read ACC_PROFLIB already. */
static void register_with_openacc(void)
{
    void *add = dlsym(RTLD_DEFAULT, "acc_prof_register");
    void *entry = add ? helper_load(OPENACC_MODULE, "acc_register_library") : NULL;
    if (entry)
        ((void (*)(void *, void *, void *))entry)(add, NULL, NULL);
}

void gpu_hooks_set(void)
{
    struct shield shield;
    shield_raise(&shield);
    take_survey();
    /* The modules would bring a second runtime into a program that has libfurrow.a. */
    if (survey.has_shared_furrow && survey.has_cuda)
        inject_module(CUDA_VARIABLE, CUDA_MODULE);
    if (survey.has_shared_furrow && (survey.has_cuda || survey.has_nvtx))
        inject_module(nvtx_variable, NVTX_MODULE);
    if (survey.has_shared_furrow && survey.has_openacc)
        register_with_openacc();
    shield_lower(&shield);
}

static const char *reason_for_absence(void)
{
    const char *injected = getenv(CUDA_VARIABLE);
    if (!survey.has_driver)
        return "this machine has no CUDA driver, or the program made no CUDA call";
    if (!survey.has_shared_furrow)
        return "that needs the shared libfurrow, not libfurrow.a";
    if (!injected)
        return "the program loaded CUDA late, for which it needs `furrow run --`, or this Furrow "
               "was built without CUDA (see `furrow info`)";
    if (!strstr(injected, "/furrow/" CUDA_MODULE))
        return "another tool holds CUPTI, through " CUDA_VARIABLE;
    return "the CUDA driver never started, for lack of a device or of a CUDA call, or it could "
           "not load libcupti";
}

void gpu_hooks_explain(void)
{
    /* A forked child that recorded nothing leaves this to its parent. */
    if (survey.has_searched && !process_is_ours())
        return;
    struct shield shield;
    shield_raise(&shield);
    take_survey();
    if (survey.has_cuda && !survey.has_module) {
        struct journal_gpu_note note = {{GPU_FACT_NOTE, 0}, ""};
        format_into(note.reason, sizeof note.reason, "%s", reason_for_absence());
        if (process_is_ours()) {
            define(DEFINITION_GPU, &note, sizeof note);
        } else {
            stderr_remember();
            say(GPU_ABSENCE_NOTE, note.reason);
        }
    }
    shield_lower(&shield);
}
