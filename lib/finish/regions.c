#include "finish/regions.h"

#include "base/memory.h"
#include "journal/threads.h"
#include "symbols/names.h"
#include "symbols/symbols.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const groups[] = {
#define ROLE(id, name, group, otf2_role, otf2_paradigm) group,
#include "base/roles.def"
#undef ROLE
};

struct module {
    const struct journal_module *about;
    bool was_opened;
    struct symbols *symbols; /* may be NULL */
    uint32_t unnamed_functions;
};

struct namer {
    struct conversion *conversion;
    struct profile *profile;
    struct module *modules; /* by definition */
    struct keys known;      /* the places that the shared part has named */
    uint32_t *known_ids;
    uint32_t homeless_functions;
};

/* A function's place has no region; a site's has the one that is called there. */
static char *place_key(uint32_t region, const char *module, uint64_t offset)
{
    return format_text("%" PRIu32 " %" PRIx64 " %s", region, offset, module);
}

static void remember(struct namer *namer, char *key, uint32_t id)
{
    namer->known_ids[keys_add(&namer->known, key, strlen(key))] = id;
    free(key);
}

static uint32_t recall(const struct namer *namer, char *key)
{
    uint32_t index = keys_find(&namer->known, key, strlen(key));
    free(key);
    return index == KEY_ABSENT ? NO_ID : namer->known_ids[index];
}

/* A function without a name is tried again, so that this process gets the note about it. */
static void remember_shared_names(struct namer *namer)
{
    const struct profile *profile = namer->profile;
    namer->known_ids =
        allocate((size_t)profile->region_count + profile->site_count, sizeof *namer->known_ids);
    for (uint32_t i = 0; i < profile->region_count; i++)
        if (profile->regions[i].role == ROLE_FUNCTION &&
            !strstr(profile->regions[i].mangled, "+0x"))
            remember(namer,
                     place_key(NO_ID, profile->regions[i].module, profile->regions[i].offset), i);
    for (uint32_t i = 0; i < profile->site_count; i++)
        remember(
            namer,
            place_key(profile->sites[i].region, profile->sites[i].module, profile->sites[i].offset),
            i);
}

struct symbols *open_module_symbols(const struct conversion *conversion,
                                    const struct journal_module *about)
{
    struct error error;
    struct symbols *symbols =
        symbols_open(about->path, about->build_id, about->build_id_size, &error);
    /* A program that was rebuilt or deleted during its run can still be read through its process.
     */
    if (!symbols && about->build_id_size && errno != ENOMEM && errno != EMFILE) {
        char *path = format_text("/proc/%u/exe", conversion->journal->identity->pid);
        symbols = symbols_open(path, about->build_id, about->build_id_size, &(struct error){});
        free(path);
    }
    if (!symbols)
        add_note(conversion->process, "Functions are shown as module+offset: %s.", error.text);
    return symbols;
}

static struct symbols *symbols_of(struct namer *namer, struct module *module)
{
    if (!module || module->was_opened)
        return module ? module->symbols : NULL;
    module->was_opened = true;
    return module->symbols = open_module_symbols(namer->conversion, module->about);
}

/* Some code of the program. Until it is looked up, its name is module+offset. */
struct place {
    struct module *module; /* may be NULL */
    char *path;
    struct symbol symbol;
    char made_up[NAME_MAX + 32];
};

static void find_place(const struct namer *namer, const struct journal_function *code,
                       struct place *place)
{
    place->module = code->module == NO_MODULE ? NULL : &namer->modules[code->module];
    place->path = place->module ? (char *)place->module->about->path : "";
    snprintf(place->made_up, sizeof place->made_up, UNNAMED_FUNCTION, basename(place->path),
             code->offset);
    place->symbol = (struct symbol){place->made_up, place->made_up, "", .offset = code->offset};
}

static uint32_t add_placed_region(struct profile *profile, const struct place *place,
                                  enum region_role role)
{
    bool has_own_group = role == ROLE_FUNCTION && *place->path;
    return profile_add_region(
        profile, &(struct profile_region){
                     .name = (char *)place->symbol.name,
                     .mangled = (char *)place->symbol.mangled,
                     .file = (char *)place->symbol.file,
                     .module = place->path,
                     .group = has_own_group ? basename(place->path) : (char *)groups[role],
                     .offset = place->symbol.offset,
                     .line = place->symbol.line,
                     .role = role,
                 });
}

static uint32_t add_function(struct namer *namer, const struct journal_function *function)
{
    struct place it;
    find_place(namer, function, &it);
    uint32_t id = recall(namer, place_key(NO_ID, it.path, function->offset));
    if (id != NO_ID)
        return id;
    if (symbols_of(namer, it.module) &&
        !symbols_find(it.module->symbols, function->offset, &it.symbol))
        it.module->unnamed_functions++;
    namer->homeless_functions += !it.module;
    return add_placed_region(namer->profile, &it, ROLE_FUNCTION);
}

static bool look_up_call(struct namer *namer, struct place *place, uint64_t offset)
{
    return symbols_of(namer, place->module) &&
           symbols_find_call(place->module->symbols, offset, &place->symbol);
}

/* A fortified function, a C++ stream's operator or a std::mutex is inlined from a header of the
 * system. */
static void find_own_call(struct symbols *symbols, uint64_t offset, struct symbol *symbol)
{
    unsigned level = 0;
    for (; symbols_find_inlined_call(symbols, offset, level, symbol); level++)
        if (!strstr(symbol->file, "/bits/") && !strstr(symbol->file, "/c++/"))
            return;
    if (level)
        symbols_find_inlined_call(symbols, offset, level - 1, symbol);
}

static uint32_t add_site(struct namer *namer, uint32_t region,
                         const struct journal_function *caller)
{
    struct place it;
    find_place(namer, caller, &it);
    uint32_t id = recall(namer, place_key(region, it.path, caller->offset));
    if (id != NO_ID)
        return id;
    if (symbols_of(namer, it.module))
        find_own_call(it.module->symbols, caller->offset, &it.symbol);
    return profile_add_site(namer->profile,
                            &(struct profile_site){region, (char *)it.symbol.name,
                                                   (char *)it.symbol.file, it.symbol.line, it.path,
                                                   caller->offset});
}

/* A place just behind the start of a function stands for that function: a construct's body. */
static bool look_up_construct(struct namer *namer, struct place *place,
                              const struct journal_construct *construct)
{
    uint64_t offset = construct->site.caller.offset;
    struct symbol body;
    if (symbols_of(namer, place->module) &&
        symbols_find(place->module->symbols, offset - 1, &body) && body.offset == offset - 1) {
        place->symbol = body;
        return true;
    }
    if (!look_up_call(namer, place, offset))
        return construct->hint && look_up_call(namer, place, construct->hint);
    find_own_call(place->module->symbols, offset, &place->symbol);
    return true;
}

/* For the caller to free. A body is named after its function, but some of clang's names start
 * with a dot and say nothing, so those give NULL. */
static char *name_of_host(const struct symbol *symbol)
{
    const char *suffix = strstr(symbol->mangled, "._omp_fn.");
    suffix = suffix ? suffix : strstr(symbol->mangled, ".omp_outlined");
    if (!suffix || *symbol->mangled == '.')
        return *symbol->name && *symbol->name != '.' ? copy_text(symbol->name) : NULL;
    char *mangled = must(strndup(symbol->mangled, (size_t)(suffix - symbol->mangled)));
    char *name =
        name_is_fortran_program(mangled)
            ? copy_text("the main program")
            : must(name_demangle(mangled, fnmatch("*.[fF]*", basename(symbol->file), 0) == 0));
    free(mangled);
    return name;
}

/* "!$omp parallel @heat.c:12 in relax". Other tools know a construct by the start of that.
 * The copies that a compiler makes of one line share their region. */
static uint32_t add_construct(struct namer *namer, const struct journal_construct *construct)
{
    const struct profile_region *kind =
        &namer->profile->regions[namer->conversion->region_ids[construct->site.wrapped]];
    struct place it;
    find_place(namer, &construct->site.caller, &it);
    char *function = look_up_construct(namer, &it, construct) ? name_of_host(&it.symbol) : NULL;
    char *where = it.symbol.line ? format_text("%s:%u", basename(it.symbol.file), it.symbol.line)
                                 : copy_text(it.made_up);
    char *name = format_text(function ? "%s @%s in %s" : "%s @%s", kind->name, where, function);
    it.symbol.name = it.symbol.mangled = name;
    it.symbol.offset = 0;
    uint32_t id = add_placed_region(namer->profile, &it, kind->role);
    free(name);
    free(where);
    free(function);
    return id;
}

static uint32_t add_placeless_region(struct profile *profile, const char *name, const char *mangled,
                                     enum region_role role)
{
    return add_placed_region(
        profile, &(struct place){.path = "", .symbol = {name, mangled, "", 0, 0}}, role);
}

uint32_t add_named_region(struct profile *profile, const char *name, enum region_role role)
{
    return add_placeless_region(profile, name, name, role);
}

static uint32_t add_region_of_length(struct profile *profile, const char *names, size_t length,
                                     enum region_role role)
{
    char *name = memcpy(allocate(length + 1, 1), names, length);
    bool has_mangled = role != ROLE_USER && strlen(name) < length;
    char *kernel = role == ROLE_GPU_KERNEL ? must(name_demangle(name, false)) : NULL;
    uint32_t id = add_placeless_region(profile, kernel ? kernel : name,
                                       has_mangled ? name + strlen(name) + 1 : name, role);
    free(kernel);
    free(name);
    return id;
}

static void name_definition(struct namer *namer, uint32_t id)
{
    struct conversion *conversion = namer->conversion;
    const struct journal_definition *definition = conversion->journal->definitions[id];
    const void *content = definition_content(definition);
    const struct journal_wrapped *wrapped = content;
    const struct journal_site *site = content;
    uint32_t *region = &conversion->region_ids[id];
    uint32_t *entry = &conversion->table_ids[id];
    *region = *entry = NO_ID;
    if (definition->kind == DEFINITION_MODULE) {
        namer->modules[id].about = content;
    } else if (definition->kind == DEFINITION_FUNCTION) {
        *region = add_function(namer, content);
    } else if (definition->kind == DEFINITION_REGION) {
        *region = add_region_of_length(namer->profile, content, definition->size, ROLE_USER);
    } else if (definition->kind == DEFINITION_WRAPPED) {
        *region = add_region_of_length(namer->profile, wrapped->name,
                                       definition->size - offsetof(struct journal_wrapped, name),
                                       wrapped->role);
    } else if (definition->kind == DEFINITION_SITE) {
        *region = conversion->region_ids[site->wrapped];
        *entry = add_site(namer, *region, &site->caller);
    } else if (definition->kind == DEFINITION_CONSTRUCT) {
        *region = add_construct(namer, content);
    } else if (definition->kind == DEFINITION_FORK) {
        *region = conversion->region_ids[((const struct journal_fork *)content)->construct];
    } else if (definition->kind == DEFINITION_WORK) {
        *region = conversion->region_ids[((const struct journal_work *)content)->wrapped];
    } else if (definition->kind == DEFINITION_COUNTER) {
        *entry = keys_add(&conversion->part->tables[TABLE_COUNTERS], content,
                          strnlen(content, definition->size) ? definition->size : 0);
    } else if (definition->kind > DEFINITION_COUNTER) {
        *entry = keys_add(
            &conversion->part->tables[TABLE_COUNTERS + definition->kind - DEFINITION_COUNTER],
            content, definition->size);
    }
}

void name_definitions(struct conversion *conversion)
{
    uint32_t count = conversion->journal->definition_count;
    conversion->region_ids = allocate(count, sizeof *conversion->region_ids);
    conversion->table_ids = allocate(count, sizeof *conversion->table_ids);
    conversion->overflow_region = NO_ID;
    struct namer namer = {conversion, &conversion->part->profile,
                          .modules = allocate(count, sizeof *namer.modules)};
    remember_shared_names(&namer);
    for (uint32_t id = 0; id < count; id++) {
        errno = 0;
        name_definition(&namer, id);
        /* Names that are missing for a passing reason can be had from the journal later. */
        conversion->part->facts.needs_journal |=
            errno == ENOMEM || errno == EMFILE || errno == ENFILE;
    }
    for (const struct module *module = namer.modules; module < namer.modules + count; module++) {
        if (module->unnamed_functions)
            add_note(conversion->process,
                     "%s is stripped and has no separate debug file, so %u of its functions are "
                     "shown as module+offset.",
                     module->about->path, module->unnamed_functions);
        symbols_close(module->symbols);
    }
    if (namer.homeless_functions)
        add_note(conversion->process,
                 "Functions shown by their address, as they lay in no known module: %u.",
                 namer.homeless_functions);
    free(namer.modules);
    free(namer.known_ids);
    keys_free(&namer.known);
}
