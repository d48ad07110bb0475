#include "finish/regions.h"

#include "base/memory.h"
#include "symbols/symbols.h"

#include <stdlib.h>
#include <string.h>

struct module {
    const struct journal_module *about;
    struct symbols *symbols; /* may be NULL */
    uint32_t unnamed_functions;
};

static struct symbols *open_symbols(struct conversion *conversion,
                                    const struct journal_module *module)
{
    struct error error;
    struct symbols *symbols =
        symbols_open(module->path, module->build_id, module->build_id_size, &error);
    /* A program that was rebuilt or deleted during its run can still be read through its process.
     */
    if (!symbols && module->build_id_size) {
        char *path = format_text("/proc/%u/exe", conversion->journal->identity->pid);
        symbols = symbols_open(path, module->build_id, module->build_id_size, &(struct error){0});
        free(path);
    }
    if (!symbols)
        add_note(conversion->process, "Functions are shown as module+offset: %s.", error.text);
    return symbols;
}

static uint32_t add_function(struct profile *profile, struct module *module, uint64_t offset)
{
    const char *path = module ? module->about->path : "";
    struct symbol symbol;
    char *made_up = NULL;
    if (!module || !module->symbols || !symbols_find(module->symbols, offset, &symbol)) {
        made_up = format_text(UNNAMED_FUNCTION, basename(path), offset);
        symbol = (struct symbol){.name = made_up, .mangled = made_up, .file = "", .offset = offset};
        if (module)
            module->unnamed_functions++;
    }
    uint32_t id = profile_add_region(profile, &(struct profile_region){
                                                  .name = (char *)symbol.name,
                                                  .mangled = (char *)symbol.mangled,
                                                  .file = (char *)symbol.file,
                                                  .module = (char *)path,
                                                  .group = *path ? basename(path) : "Application",
                                                  .offset = symbol.offset,
                                                  .line = symbol.line,
                                                  .role = ROLE_FUNCTION,
                                              });
    free(made_up);
    return id;
}

uint32_t add_named_region(struct profile *profile, const char *name, enum region_role role)
{
    return profile_add_region(profile, &(struct profile_region){
                                           .name = (char *)name,
                                           .mangled = (char *)name,
                                           .file = "",
                                           .module = "",
                                           .group = role == ROLE_USER ? "User regions" : "Furrow",
                                           .role = role,
                                       });
}

static void name_definition(struct conversion *conversion, struct module *modules, uint32_t id)
{
    const struct journal_definition *definition = conversion->journal->definitions[id];
    const struct journal_function *function = definition_content(definition);
    struct part *part = conversion->part;
    char *name = must(strndup(definition_content(definition), definition->size));
    conversion->region_ids[id] = conversion->counter_ids[id] = NO_ID;
    switch (definition->kind) {
    case DEFINITION_MODULE:
        modules[id].about = definition_content(definition);
        modules[id].symbols = open_symbols(conversion, modules[id].about);
        break;
    case DEFINITION_FUNCTION:
        conversion->region_ids[id] = add_function(
            &part->profile, function->module == NO_MODULE ? NULL : &modules[function->module],
            function->offset);
        break;
    case DEFINITION_REGION:
        conversion->region_ids[id] = add_named_region(&part->profile, name, ROLE_USER);
        break;
    default:
        conversion->counter_ids[id] = keys_add(&part->counters, name, strlen(name));
    }
    free(name);
}

void name_regions(struct conversion *conversion)
{
    uint32_t count = conversion->journal->definition_count;
    conversion->region_ids = allocate(count, sizeof *conversion->region_ids);
    conversion->counter_ids = allocate(count, sizeof *conversion->counter_ids);
    conversion->overflow_region = NO_ID;
    struct module *modules = allocate(count, sizeof *modules);
    for (uint32_t id = 0; id < count; id++)
        name_definition(conversion, modules, id);
    for (const struct module *module = modules; module < modules + count; module++) {
        if (!module->symbols)
            continue;
        if (module->unnamed_functions)
            add_note(conversion->process,
                     "%s is stripped and has no separate debug file, so %u of its functions are "
                     "shown as module+offset.",
                     module->about->path, module->unnamed_functions);
        symbols_close(module->symbols);
    }
    free(modules);
}
