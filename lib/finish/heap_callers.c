#include "finish/heap_callers.h"

#include "base/memory.h"
#include "finish/regions.h"
#include "symbols/symbols.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MOST_INLINED 32U

enum owner {
    OWNER_USER,
    OWNER_SYSTEM,
    OWNER_NOBODY, /* not even worth naming as the function that the user called */
};

/* One level of inlining at a return address. The texts are owned. */
struct named_call {
    char *function, *file;
    const char *module;
    uint32_t line;
    enum owner owner;
};

struct named_place {
    uint32_t first_call, count; /* the innermost first */
};

const void *heap_fact(const struct journal_definition *definition, enum heap_fact fact, size_t size)
{
    const uint32_t *content = definition_content(definition);
    return definition->kind == DEFINITION_HEAP && definition->size >= size && *content == fact
               ? content
               : NULL;
}

static enum owner owner_of(const struct symbol *symbol, const char *module)
{
    static const char *const libraries[] = {"libstdc++", "libc++",   "libgcc_s",    "libgomp",
                                            "libomp.",   "libiomp5", "libgfortran", "libflang",
                                            "libifcore", NULL};
    static const char *const templates[] = {"_ZSt",  "_ZNS",          "_ZNKS",
                                            "_ZZNS", "_ZN9__gnu_cxx", NULL};
    static const char *const operators[] = {"_Znwm", "_Znam", NULL};
    if (strncmp(basename(module), "libfurrow", strlen("libfurrow")) == 0 ||
        starts_with_any(symbol->mangled, operators) || strcmp(symbol->mangled, "_start") == 0)
        return OWNER_NOBODY;
    return is_c_library(basename(module)) || starts_with_any(basename(module), libraries) ||
                   starts_with_any(symbol->mangled, templates) ||
                   strstr(symbol->file, "/include/c++/") || strstr(symbol->file, "-gnu/bits/")
               ? OWNER_SYSTEM
               : OWNER_USER;
}

static const struct journal_module *module_of(const struct journal *journal, uint64_t id)
{
    return id < journal->definition_count && journal->definitions[id]->kind == DEFINITION_MODULE
               ? definition_content(journal->definitions[id])
               : NULL;
}

static struct symbols *symbols_of(struct caller_namer *namer, const struct journal_module *module)
{
    uint32_t index = keys_add(&namer->modules, (const void *)&module, sizeof module);
    if (index == namer->module_count)
        *APPEND(namer->symbols, namer->module_count) =
            module ? open_module_symbols(namer->conversion, module) : NULL;
    return namer->symbols[index];
}

static struct named_place name_place(struct caller_namer *namer,
                                     const struct journal_function *place)
{
    uint32_t index = keys_add(&namer->places, place, sizeof *place);
    if (index < namer->place_count)
        return namer->named[index];
    const struct journal_module *module = module_of(namer->conversion->journal, place->module);
    const char *path = module ? module->path : "";
    struct symbols *symbols = symbols_of(namer, module);
    char *made_up = format_text(UNNAMED_FUNCTION, basename(path), place->offset);
    struct symbol symbol = {.name = made_up, .mangled = "", .file = ""};
    struct named_place named = {namer->call_count, 0};
    while (named.count < MOST_INLINED &&
           ((symbols && symbols_find_inlined_call(symbols, place->offset, named.count, &symbol)) ||
            !named.count)) {
        *APPEND(namer->calls, namer->call_count) =
            (struct named_call){copy_text(symbol.name), copy_text(symbol.file), path, symbol.line,
                                owner_of(&symbol, path)};
        named.count++;
    }
    free(made_up);
    return *APPEND(namer->named, namer->place_count) = named;
}

static uint32_t add_name(struct caller_namer *namer, const char *name)
{
    struct profile_heap *heap = &namer->conversion->process->heap;
    uint32_t index = keys_add(&namer->names, name, strlen(name));
    if (index == heap->name_count)
        *APPEND(heap->names, heap->name_count) = copy_text(name);
    return index;
}

static uint32_t add_frame(struct caller_namer *namer, const struct named_call *call,
                          uint32_t caller)
{
    struct profile_heap *heap = &namer->conversion->process->heap;
    struct heap_frame frame = {.line = call->line, .caller = caller};
    frame.function = add_name(namer, call->function);
    frame.file = add_name(namer, call->file);
    frame.module = add_name(namer, call->module);
    uint32_t index = keys_add(&namer->frames, &frame, sizeof frame);
    frame.caller = MIN(caller, index);
    if (index == heap->frame_count)
        *APPEND(heap->frames, heap->frame_count) = frame;
    return index;
}

void name_callers(struct caller_namer *namer, const struct journal_definition *definition,
                  bool only_site, struct heap_use *use)
{
    const struct journal_heap_callers *callers = definition_content(definition);
    size_t frame_count = MIN((definition->size - offsetof(struct journal_heap_callers, frames)) /
                                 sizeof *callers->frames,
                             HEAP_MOST_FRAMES);
    uint32_t chain[HEAP_MOST_FRAMES * MOST_INLINED];
    uint32_t length = 0;
    uint32_t entrance = NO_ID; /* the outermost call of the system's below the user's first */
    for (size_t i = 0; i < frame_count && !(only_site && length); i++) {
        struct named_place place = name_place(namer, &callers->frames[i]);
        for (uint32_t call = place.first_call; call < place.first_call + place.count; call++) {
            if (namer->calls[call].owner == OWNER_USER)
                chain[length++] = call;
            else if (!length && namer->calls[call].owner == OWNER_SYSTEM)
                entrance = call;
        }
    }
    use->is_cut = callers->is_cut || only_site;
    use->via = add_name(namer, length && entrance != NO_ID ? namer->calls[entrance].function : "");
    if (!length)
        chain[length++] =
            entrance != NO_ID ? entrance : name_place(namer, callers->frames).first_call;
    use->frame = NO_ID;
    for (uint32_t i = only_site ? 1 : length; i-- > 0;)
        use->frame = add_frame(namer, &namer->calls[chain[i]], use->frame);
}

void caller_namer_free(struct caller_namer *namer)
{
    for (uint32_t i = 0; i < namer->module_count; i++)
        symbols_close(namer->symbols[i]);
    for (uint32_t i = 0; i < namer->call_count; i++) {
        free(namer->calls[i].function);
        free(namer->calls[i].file);
    }
    free((void *)namer->symbols);
    free(namer->named);
    free(namer->calls);
    keys_free(&namer->names);
    keys_free(&namer->frames);
    keys_free(&namer->modules);
    keys_free(&namer->places);
}
