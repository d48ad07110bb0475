/* NVTX loads this module at its first call, as NVTX_INJECTION64_PATH tells it to; no GPU and no
 * CUPTI is involved. This file gives it a function for each form of each call. */
#include "base/memory.h"
#include "nvtx_ranges.h"

#include <pthread.h>

static void mark_ascii(const char *text)
{
    furrow_mark(or_unnamed(text));
}

static void mark_wide(const wchar_t *wide)
{
    char text[TEXT_SIZE];
    mark_ascii(narrow(text, wide));
}

static void mark_in(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    char text[TEXT_SIZE];
    mark_ascii(name_of(text, domain, event));
}

static void mark_event(const nvtxEventAttributes_t *event)
{
    mark_in(NULL, event);
}

static int push_ascii(const char *text)
{
    return range_push(NULL, text);
}

static int push_wide(const wchar_t *wide)
{
    char text[TEXT_SIZE];
    return range_push(NULL, narrow(text, wide));
}

static int push_in(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    char text[TEXT_SIZE];
    return range_push(domain, name_of(text, domain, event));
}

static int push_event(const nvtxEventAttributes_t *event)
{
    return push_in(NULL, event);
}

static int pop(void)
{
    return range_pop(NULL);
}

static nvtxRangeId_t start_wide(const wchar_t *wide)
{
    char text[TEXT_SIZE];
    return range_start(narrow(text, wide));
}

static nvtxRangeId_t start_in(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    char text[TEXT_SIZE];
    return range_start(name_of(text, domain, event));
}

static nvtxRangeId_t start_event(const nvtxEventAttributes_t *event)
{
    return start_in(NULL, event);
}

static void end_in(nvtxDomainHandle_t, nvtxRangeId_t id)
{
    range_end(id);
}

static void *keep_wide(const wchar_t *wide)
{
    char text[TEXT_SIZE];
    return keep(narrow(text, wide));
}

static void *register_ascii(nvtxDomainHandle_t, const char *text)
{
    return keep(text);
}

static void *register_wide(nvtxDomainHandle_t, const wchar_t *wide)
{
    return keep_wide(wide);
}

#define HANDLER(module, id, function) \
    {NVTX_CB_MODULE_##module, NVTX_CBID_##module##_##id, (NvtxFunctionPointer)(function)}

static const struct handler {
    NvtxCallbackModule module;
    unsigned id;
    NvtxFunctionPointer function;
} handlers[] = {
    HANDLER(CORE, MarkA, mark_ascii),
    HANDLER(CORE, MarkW, mark_wide),
    HANDLER(CORE, MarkEx, mark_event),
    HANDLER(CORE, RangePushA, push_ascii),
    HANDLER(CORE, RangePushW, push_wide),
    HANDLER(CORE, RangePushEx, push_event),
    HANDLER(CORE, RangePop, pop),
    HANDLER(CORE, RangeStartA, range_start),
    HANDLER(CORE, RangeStartW, start_wide),
    HANDLER(CORE, RangeStartEx, start_event),
    HANDLER(CORE, RangeEnd, range_end),
    HANDLER(CORE2, DomainMarkEx, mark_in),
    HANDLER(CORE2, DomainRangePushEx, push_in),
    HANDLER(CORE2, DomainRangePop, range_pop),
    HANDLER(CORE2, DomainRangeStartEx, start_in),
    HANDLER(CORE2, DomainRangeEnd, end_in),
    HANDLER(CORE2, DomainCreateA, keep),
    HANDLER(CORE2, DomainCreateW, keep_wide),
    HANDLER(CORE2, DomainRegisterStringA, register_ascii),
    HANDLER(CORE2, DomainRegisterStringW, register_wide),
};

static bool is_set_up;

static void set_up(void)
{
    is_set_up = names_set_up() && ranges_set_up();
}

/* Called once by each library that includes NVTX. */
__attribute__((visibility("default"))) int
InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    if (!callbacks || !is_set_up || !furrow_wrapper_is_recording())
        return 0;
    for (const struct handler *it = handlers; it < handlers + COUNT_OF(handlers); it++) {
        NvtxFunctionTable table;
        unsigned size;
        if (callbacks->GetModuleFunctionTable(it->module, &table, &size) && it->id < size &&
            table[it->id])
            *table[it->id] = it->function;
    }
    return 1;
}
