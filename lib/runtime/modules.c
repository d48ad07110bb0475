#include "runtime/modules.h"

#include "base/hash.h"
#include "runtime/patch.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define BUCKETS 512U

struct search {
    uintptr_t address;
    struct module module;
    uintptr_t first_mapping_end;
    struct journal_module *description; /* may be NULL */
};

/* Every module is on the list, and in the bucket of its start. Readers take no lock. */
static struct module *modules, *buckets[BUCKETS];
static const struct module *last_found[BUCKETS]; /* in a page of that bucket */
static unsigned unload_count, roll_calls;

static size_t bucket_of(uintptr_t address)
{
    return hash_mix(0, address >> 12) % BUCKETS;
}

static void drop_deleted_mark(char *path)
{
    char *mark = strstr(path, " (deleted)");
    if (mark)
        *mark = '\0';
}

static bool parse_mapping(const char *line, uintptr_t address, char *path, size_t size)
{
    char *rest;
    uintptr_t start = strtoull(line, &rest, 16);
    uintptr_t end = strtoull(rest + 1, NULL, 16);
    const char *name = strchr(line, '/');
    if (address < start || address >= end || !name || !format_into(path, size, "%s", name))
        return false;
    drop_deleted_mark(path);
    return true;
}

/* The loader's name for a library may be relative to a directory that the program has left. */
bool mapped_file_path(uintptr_t address, char *path, size_t size)
{
    enum { CAPACITY = 4 * PATH_MAX };
    char *text = pages_take(CAPACITY);
    int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    bool found = false;
    size_t held = 0;
    for (ssize_t count; text && !found && (count = read(maps, text + held, CAPACITY - held)) > 0;) {
        char *line = text;
        char *end = text + held + count;
        for (char *newline; !found && (newline = memchr(line, '\n', (size_t)(end - line)));) {
            *newline = '\0';
            found = parse_mapping(line, address, path, size);
            line = newline + 1;
        }
        held = (size_t)(end - line);
        memmove(text, line, held);
    }
    close(maps);
    pages_give_back(text, CAPACITY);
    return found;
}

static int find_run_path(struct dl_phdr_info *program, size_t, void *result)
{
    uintptr_t strings = 0;
    uintptr_t run_path = 0;
    for (const ElfW(Phdr) *segment = program->dlpi_phdr;
         segment < program->dlpi_phdr + program->dlpi_phnum; segment++) {
        const ElfW(Dyn) *entry = (const ElfW(Dyn) *)(program->dlpi_addr + segment->p_vaddr);
        for (; segment->p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++) {
            if (entry->d_tag == DT_STRTAB)
                strings = entry->d_un.d_ptr;
            if (entry->d_tag == DT_RUNPATH || entry->d_tag == DT_RPATH)
                run_path = entry->d_un.d_val;
        }
    }
    if (run_path && strings >= program->dlpi_addr)
        *(const char **)result = (const char *)(strings + run_path);
    return 1;
}

const char *program_run_path(void)
{
    const char *run_path = "";
    dl_iterate_phdr(find_run_path, (void *)&run_path);
    return run_path;
}

static void read_build_id(const char *notes, const ElfW(Phdr) * segment,
                          struct journal_module *into)
{
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
        size_t content = roundup(at + sizeof *note + note->n_namesz, alignment);
        if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
            memcmp(note + 1, "GNU", sizeof "GNU") == 0 && note->n_descsz <= sizeof into->build_id) {
            into->build_id_size = (uint8_t)note->n_descsz;
            memcpy(into->build_id, notes + content, note->n_descsz);
        }
        at = roundup(content + note->n_descsz, alignment);
    }
}

/* Not every toolchain adds one. The unwinder's index has the address of each function, so it
 * changes whenever names would move. */
static void make_up_build_id(const struct dl_phdr_info *loaded, struct journal_module *into)
{
    const ElfW(Phdr) *end = loaded->dlpi_phdr + loaded->dlpi_phnum;
    for (const ElfW(Phdr) *segment = loaded->dlpi_phdr; segment < end; segment++) {
        if (segment->p_type != PT_GNU_EH_FRAME || into->build_id_size)
            continue;
        uint64_t id = hash_bytes((void *)(loaded->dlpi_addr + segment->p_vaddr), segment->p_filesz);
        into->build_id_size = sizeof id;
        memcpy(into->build_id, &id, sizeof id);
    }
}

static struct search measure(const struct dl_phdr_info *loaded)
{
    struct search found = {.module = {.start = UINTPTR_MAX, .bias = loaded->dlpi_addr}};
    const ElfW(Phdr) *end = loaded->dlpi_phdr + loaded->dlpi_phnum;
    for (const ElfW(Phdr) *segment = loaded->dlpi_phdr; segment < end; segment++) {
        uintptr_t start = loaded->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD)
            continue;
        if (start < found.module.start) {
            found.module.start = start;
            found.first_mapping_end = start + segment->p_filesz;
        }
        found.module.end = MAX(found.module.end, start + segment->p_memsz);
    }
    return found;
}

static int match_module(struct dl_phdr_info *loaded, size_t, void *argument)
{
    struct search *search = argument, found = measure(loaded);
    if (!module_holds(&found.module, search->address))
        return 0;
    search->module = found.module;
    search->first_mapping_end = found.first_mapping_end;
    if (!search->description)
        return 1;
    const ElfW(Phdr) *end = loaded->dlpi_phdr + loaded->dlpi_phnum;
    for (const ElfW(Phdr) *segment = loaded->dlpi_phdr; segment < end; segment++)
        if (segment->p_type == PT_NOTE)
            read_build_id((const char *)(loaded->dlpi_addr + segment->p_vaddr), segment,
                          search->description);
    make_up_build_id(loaded, search->description);
    format_into(search->description->path, sizeof search->description->path, "%s",
                loaded->dlpi_name);
    return 1;
}

/* The list of all mappings grows with every library. The kernel also names one by itself, if it is
 * told the exact bounds, which it has changed where it could join two segments. */
static void find_path(const struct search *search)
{
    char *path = search->description->path, link[64];
    size_t size = sizeof search->description->path, page = (size_t)getpagesize();
    format_into(link, sizeof link, "/proc/self/map_files/%" PRIxPTR "-%" PRIxPTR,
                search->module.start / page * page, roundup(search->first_mapping_end, page));
    ssize_t length = readlink(link, path, size - 1);
    if (length > 0) {
        path[length] = '\0';
        drop_deleted_mark(path);
    } else {
        mapped_file_path(search->module.start, path, size);
    }
}

/* Call with process.lock held. A program may load and unload one library without end. */
static struct module *revive(const struct module *loaded)
{
    struct module *module = buckets[bucket_of(loaded->start)];
    while (module && (module->start != loaded->start || module->definition != loaded->definition))
        module = module->next_in_bucket;
    if (module)
        PUBLISH(module->end, loaded->end);
    return module;
}

/* Call with process.lock held. */
static struct module *add(const struct module *loaded)
{
    struct module **bucket = &buckets[bucket_of(loaded->start)];
    struct module *module = take_forever(sizeof *module);
    if (module) {
        *module = *loaded;
        module->next = modules;
        module->next_in_bucket = *bucket;
        PUBLISH(modules, module);
        PUBLISH(*bucket, module);
    }
    return module;
}

static const struct module *remember(struct search *search)
{
    const struct journal_module *description = search->description;
    find_path(search);
    const struct definition *definition =
        define(DEFINITION_MODULE, description,
               offsetof(struct journal_module, path) + strlen(description->path) + 1);
    if (!definition)
        return NULL;
    search->module.definition = definition->id;
    pthread_mutex_lock(&process.lock);
    /* Only a build id shows that the code is the same as last time. */
    struct module *module = description->build_id_size ? revive(&search->module) : NULL;
    if (!module)
        module = add(&search->module);
    pthread_mutex_unlock(&process.lock);
    return module;
}

static const struct module *known_module_at(uintptr_t address)
{
    const struct module *module = OBSERVE(last_found[bucket_of(address)]);
    if (module && module_holds(module, address))
        return module;
    module = OBSERVE(modules);
    while (module && !module_holds(module, address))
        module = module->next;
    PUBLISH(last_found[bucket_of(address)], module);
    return module;
}

/* Holds no lock while it asks the loader, whose own lock an instrumented callback may hold. */
const struct module *module_at(uintptr_t address)
{
    const struct module *known = known_module_at(address);
    if (known)
        return known;
    struct search search = {address, .description = pages_take(sizeof *search.description)};
    const struct module *module =
        search.description && dl_iterate_phdr(match_module, &search) ? remember(&search) : NULL;
    pages_give_back(search.description, sizeof *search.description);
    return module;
}

bool locate_known_address(uintptr_t address, struct journal_function *place)
{
    const struct module *module = known_module_at(address);
    if (module)
        *place = (struct journal_function){module->definition, address - module->bias};
    return module;
}

struct journal_function locate_address(uintptr_t address)
{
    struct journal_function place = {NO_MODULE, address};
    if (module_at(address))
        locate_known_address(address, &place);
    return place;
}

unsigned modules_unloaded(void)
{
    return OBSERVE(unload_count);
}

static int answer_roll_call(struct dl_phdr_info *loaded, size_t, void *roll_call)
{
    struct module present = measure(loaded).module;
    for (struct module *module = OBSERVE(buckets[bucket_of(present.start)]); module;
         module = module->next_in_bucket)
        if (module->start == present.start && OBSERVE(module->end) == present.end)
            PUBLISH(module->last_roll_call, *(const unsigned *)roll_call);
    return 0;
}

static bool is_loaded(const struct module *module)
{
    struct search search = {.address = module->start};
    return dl_iterate_phdr(match_module, &search) && search.module.end == OBSERVE(module->end);
}

/* A module that missed the roll call is asked for by itself, as another thread may have added it
 * since, or be holding a roll call too. */
static void forget_unloaded_modules(void)
{
    unsigned roll_call = __atomic_add_fetch(&roll_calls, 1, __ATOMIC_RELAXED);
    dl_iterate_phdr(answer_roll_call, &roll_call);
    for (struct module *module = OBSERVE(modules); module; module = module->next) {
        if (OBSERVE(module->end) && OBSERVE(module->last_roll_call) != roll_call &&
            !is_loaded(module)) {
            PUBLISH(module->end, 0);
            __atomic_add_fetch(&unload_count, 1, __ATOMIC_RELEASE);
            process_alert_threads();
        }
    }
}

/* Weak, as a fully static program brings its own. */
EXPORT __attribute__((weak)) int dlclose(void *handle)
{
    int (*real_dlclose)(void *) = (int (*)(void *))dlsym(RTLD_NEXT, "dlclose");
    struct shield shield;
    shield_raise(&shield);
    patch_hold();
    shield_lower(&shield);
    int result = real_dlclose ? real_dlclose(handle) : 0;
    shield_raise(&shield);
    forget_unloaded_modules();
    patch_release();
    shield_lower(&shield);
    return result;
}
