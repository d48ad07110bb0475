/* furrow_get_stack(): the one place where the runtime needs the names of functions. */
#include "furrow.h"

#include "runtime/definitions.h"
#include "runtime/helper.h"
#include "runtime/hooks.h"
#include "runtime/names.h"

#include <dlfcn.h>
#include <inttypes.h>

static const struct names *names;

struct open_module {
    struct open_module *next;
    uint64_t definition;
    struct symbols *symbols; /* may be NULL */
};

/* Guarded by process.names_lock. */
static struct open_module *open_modules;

/* Without a lock of Furrow's: a constructor that holds the loader's may be waiting for that. */
static void load_names(void)
{
    static bool has_failed;
    char path[PATH_MAX];
    if (OBSERVE(names) || OBSERVE(has_failed) ||
        !format_into(path, sizeof path, "%s/names.so", helper_directory))
        return;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        say("furrow_get_stack has no function names: %s", dlerror());
        PUBLISH(has_failed, true);
        return;
    }
    PUBLISH(names, dlsym(library, "furrow_names"));
}

static void *keep(const void *bytes, size_t size)
{
    pthread_mutex_lock(&process.lock);
    void *copy = take_forever(size);
    pthread_mutex_unlock(&process.lock);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

static const struct journal_module *module_numbered(uint64_t definition)
{
    return (const struct journal_module *)definition_numbered((uint32_t)definition)->content;
}

static struct symbols *symbols_of(uint64_t definition)
{
    for (const struct open_module *known = open_modules; known; known = known->next)
        if (known->definition == definition)
            return known->symbols;
    struct open_module *opened =
        keep(&(struct open_module){open_modules, definition, NULL}, sizeof *opened);
    if (!opened || !OBSERVE(names))
        return NULL;
    const struct journal_module *module = module_numbered(definition);
    opened->symbols =
        names->open(module->path, module->build_id, module->build_id_size, &(struct error){0});
    open_modules = opened;
    return opened->symbols;
}

static const char *look_up(const struct journal_function *function)
{
    bool has_module = function->module != NO_MODULE;
    struct symbols *symbols = has_module ? symbols_of(function->module) : NULL;
    struct symbol symbol;
    if (symbols && OBSERVE(names)->find(symbols, function->offset, &symbol))
        return symbol.name;
    char name[NAME_MAX + 32];
    format_into(name, sizeof name, UNNAMED_FUNCTION,
                has_module ? basename(module_numbered(function->module)->path) : "",
                function->offset);
    return keep(name, strlen(name) + 1);
}

static const char *name_of(struct definition *definition)
{
    if (definition->head.kind != DEFINITION_FUNCTION)
        return definition_name(definition);
    if (!OBSERVE(definition->resolved_name)) {
        struct shield shield;
        shield_raise(&shield);
        load_names();
        pthread_mutex_lock(&process.names_lock);
        PUBLISH(definition->resolved_name,
                look_up((const struct journal_function *)definition->content));
        pthread_mutex_unlock(&process.names_lock);
        shield_lower(&shield);
    }
    const char *name = OBSERVE(definition->resolved_name);
    return name ? name : "?";
}

static bool make_room_for_text(struct thread *thread, size_t size)
{
    if (size <= thread->stack_text_size)
        return true;
    struct shield shield;
    shield_raise(&shield);
    char *text = pages_grow(thread->stack_text, thread->stack_text_size, 2 * size + 4096);
    if (text) {
        thread->stack_text = text;
        thread->stack_text_size = 2 * size + 4096;
    }
    shield_lower(&shield);
    return text;
}

static const char *write_stack(struct thread *thread)
{
    size_t used = 0;
    for (const struct frame *frame = thread->frames + 1; frame <= thread->top; frame++) {
        const char *name = name_of(definition_numbered(frame->region));
        size_t length = strlen(name);
        if (!make_room_for_text(thread, used + length + 1))
            return "";
        *(char *)mempcpy(thread->stack_text + used, name, length) =
            frame < thread->top ? ';' : '\0';
        used += length + 1;
    }
    return used ? thread->stack_text : "";
}

const char *furrow_get_stack(void)
{
    /* Any subject will do for a call that opens no frame. */
    static const struct definition no_region = {.head.kind = DEFINITION_REGION};
    struct call call = THIS_CALL(&no_region, 0);
    struct thread *thread = thread_claim(call.sp, false);
    if (!thread)
        return "";
    stack_close_skipped(thread, &call);
    const char *text = write_stack(thread);
    thread_release(thread);
    return text;
}
