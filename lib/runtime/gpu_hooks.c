/* CUDA's runtime and NVTX are usually linked statically and export nothing, so they are known by
 * a text that each contains. Only modules that call dlopen(), as both do, are searched. */
#include "runtime/gpu_hooks.h"

#include "journal/gpu.h"
#include "runtime/definitions.h"
#include "runtime/helper.h"
#include "runtime/process.h"
#include "runtime/system.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <unistd.h>

#define CUDA_VARIABLE "CUDA_INJECTION64_PATH"

static const char nvtx_variable[] = "NVTX_INJECTION64_PATH";
static const char cuda_error_name[] = "cudaErrorInsufficientDriver";

static struct survey {
    bool has_searched;
    bool has_cuda, has_nvtx, has_openacc;
    bool has_driver, has_module, has_shared_furrow;
} survey;

struct bytes {
    const char *start;
    size_t size;
};

/* Horspool's search, as a sanitizer's memmem() would object to the gaps between constants. */
__attribute__((no_sanitize("address", "thread"))) static bool holds(struct bytes bytes,
                                                                    const char *text)
{
    size_t length = strlen(text);
    uint8_t steps[UINT8_MAX + 1];
    memset(steps, (int)length, sizeof steps);
    for (size_t i = 0; i + 1 < length; i++)
        steps[(uint8_t)text[i]] = (uint8_t)(length - 1 - i);
    for (size_t at = 0; at + length <= bytes.size;
         at += steps[(uint8_t)bytes.start[at + length - 1]]) {
        size_t same = 0;
        while (same < length && bytes.start[at + same] == text[same])
            same++;
        if (same == length && bytes.start + at != text)
            return true;
    }
    return false;
}

static const ElfW(Phdr) *
    segment_of(const struct dl_phdr_info *module, uint32_t type, const ElfW(Phdr) * inner)
{
    for (const ElfW(Phdr) *it = module->dlpi_phdr; it < module->dlpi_phdr + module->dlpi_phnum;
         it++)
        if (it->p_type == type && (!inner || inner->p_vaddr - it->p_vaddr < it->p_filesz))
            return it;
    return NULL;
}

static struct bytes symbol_names(const struct dl_phdr_info *module)
{
    const ElfW(Phdr) *dynamic = segment_of(module, PT_DYNAMIC, NULL);
    struct bytes names = {0};
    for (const ElfW(Dyn) *entry = dynamic ? (void *)(module->dlpi_addr + dynamic->p_vaddr) : NULL;
         entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB && entry->d_un.d_ptr >= module->dlpi_addr)
            names.start = (const char *)entry->d_un.d_ptr;
        if (entry->d_tag == DT_STRSZ)
            names.size = entry->d_un.d_val;
    }
    return names.start ? names : (struct bytes){0};
}

/* Every linker puts constants into the segment that has the unwind tables. */
static void search_constants(const struct dl_phdr_info *module)
{
    const ElfW(Phdr) *tables = segment_of(module, PT_GNU_EH_FRAME, NULL);
    const ElfW(Phdr) *segment = tables ? segment_of(module, PT_LOAD, tables) : NULL;
    if (!segment)
        return;
    struct bytes constants = {(const char *)(module->dlpi_addr + segment->p_vaddr),
                              segment->p_filesz};
    survey.has_cuda = holds(constants, cuda_error_name);
    survey.has_nvtx = survey.has_nvtx || survey.has_cuda || holds(constants, nvtx_variable);
}

static int look_at(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    const char *path = module->dlpi_name;
    survey.has_driver |= strstr(path, "/libcuda.so") != NULL;
    survey.has_cuda |= survey.has_driver || strstr(path, "/libcudart.so");
    survey.has_module |= strstr(path, "/furrow/" CUDA_MODULE) != NULL;
    survey.has_shared_furrow |= strstr(path, "libfurrow.so") != NULL;
    if (survey.has_searched || strstr(path, "/libc.so") || strstr(path, "/libgomp"))
        return 0;
    struct bytes names = symbol_names(module);
    survey.has_openacc = survey.has_openacc || holds(names, "GOACC_");
    if (!survey.has_cuda && holds(names, "dlopen"))
        search_constants(module);
    return 0;
}

static void take_survey(void)
{
    dl_iterate_phdr(look_at, NULL);
    survey.has_searched = true;
}

/* Without setenv(), which would call malloc. A value that is there already stays. */
static void inject(const char *variable, const char *module)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    const char *before = getenv(variable);
    size_t list_size = (count + 2) * sizeof *environ;
    char **list = before ? NULL : pages_take(list_size + PATH_MAX);
    if (!list)
        return;
    char *entry = list[count] = (char *)list + list_size;
    if (!format_into(entry, PATH_MAX, "%s=%s/%s", variable, helper_directory, module) ||
        access(entry + strlen(variable) + 1, R_OK) != 0)
        return;
    for (size_t i = 0; i < count; i++)
        list[i] = environ[i];
    environ = list;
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
        inject(CUDA_VARIABLE, CUDA_MODULE);
    if (survey.has_shared_furrow && (survey.has_cuda || survey.has_nvtx))
        inject(nvtx_variable, NVTX_MODULE);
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
