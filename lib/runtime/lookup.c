#include "runtime/lookup.h"

#include "base/hash.h"
#include "runtime/helper.h"
#include "runtime/names.h"
#include "runtime/process.h"
#include "runtime/system.h"

#include <stdlib.h>
#include <string.h>

#define MODULE_BUCKETS 256U

struct open_module {
    struct open_module *next;
    uint64_t definition;
    struct symbols *symbols; /* may be NULL */
};

static const struct names *names;
static const struct filter *filter;

/* Guarded by process.names_lock. On the heap, where a leak checker can follow it. */
static struct open_module *open_modules[MODULE_BUCKETS];

/* Without a lock of Furrow's: a constructor that holds the loader's may be waiting for that. */
static bool load_names(void)
{
    static bool has_failed;
    if (!OBSERVE(names) && !OBSERVE(has_failed)) {
        PUBLISH(names, helper_load("names.so", "furrow_names"));
        PUBLISH(has_failed, !OBSERVE(names));
    }
    return OBSERVE(names);
}

void lookup_load_filter(struct complaints *complaints)
{
    if (!settings.filter[0] && !settings.include[0] && !settings.exclude[0])
        return;
    filter = load_names() ? names->create_filter(&settings, complaints) : NULL;
    complaints->count += !filter;
}

bool lookup_has_filter(void)
{
    return filter;
}

static const struct journal_module *module_numbered(uint64_t definition)
{
    return (const struct journal_module *)definition_numbered((uint32_t)definition)->content;
}

static struct symbols *symbols_of(uint64_t definition)
{
    struct open_module **bucket = &open_modules[hash_mix(0, definition) % MODULE_BUCKETS];
    for (const struct open_module *known = *bucket; known; known = known->next)
        if (known->definition == definition)
            return known->symbols;
    struct open_module *opened = malloc(sizeof *opened);
    if (!opened)
        return NULL;
    const struct journal_module *module = module_numbered(definition);
    struct error ignored;
    *opened = (struct open_module){
        *bucket, definition,
        names->open(module->path, module->build_id, module->build_id_size, &ignored)};
    *bucket = opened;
    return opened->symbols;
}

static const char *make_up_name(const struct journal_function *function)
{
    pthread_mutex_lock(&process.lock);
    char *name = take_forever(NAME_MAX + 32);
    pthread_mutex_unlock(&process.lock);
    const char *module =
        function->module == NO_MODULE ? "" : basename(module_numbered(function->module)->path);
    return name && format_into(name, NAME_MAX + 32, UNNAMED_FUNCTION, module, function->offset)
               ? name
               : "?";
}

static struct symbol describe(const struct definition *definition)
{
    const struct journal_function *function = (const struct journal_function *)definition->content;
    struct symbol symbol = {.file = ""};
    if (definition->head.kind != DEFINITION_FUNCTION) {
        symbol.name = symbol.mangled = definition_name(definition);
        return symbol;
    }
    struct shield shield;
    shield_raise(&shield);
    bool has_module = function->module != NO_MODULE && load_names();
    pthread_mutex_lock(&process.names_lock);
    struct symbols *symbols = has_module ? symbols_of(function->module) : NULL;
    if (!symbols || !names->find(symbols, function->offset, &symbol))
        symbol.name = symbol.mangled = make_up_name(function);
    pthread_mutex_unlock(&process.names_lock);
    shield_lower(&shield);
    return symbol;
}

void lookup_judge(struct definition *definition)
{
    uint8_t state = STATE_NEW;
    if (OBSERVE(definition->state) != state)
        return;
    bool is_excluded = false;
    if (filter) {
        struct shield shield;
        shield_raise(&shield);
        struct symbol symbol = describe(definition);
        is_excluded = names->excludes(filter, symbol.name, symbol.mangled, symbol.file);
        shield_lower(&shield);
    }
    __atomic_compare_exchange_n(&definition->state, &state,
                                is_excluded ? STATE_EXCLUDED : STATE_RECORDED, false,
                                __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

const char *lookup_name(struct definition *definition)
{
    if (!OBSERVE(definition->resolved_name))
        PUBLISH(definition->resolved_name, describe(definition).name);
    return OBSERVE(definition->resolved_name);
}
