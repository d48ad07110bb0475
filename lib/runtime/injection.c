#include "runtime/injection.h"

#include "runtime/helper.h"
#include "runtime/system.h"
#include "runtime/wrapper_heap.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Horspool's search, as a sanitizer's memmem() would object to the gaps between constants. */
__attribute__((no_sanitize("address", "thread"))) bool bytes_hold(struct bytes bytes,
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

struct bytes module_symbol_names(const struct dl_phdr_info *module)
{
    const ElfW(Phdr) *dynamic = segment_of(module, PT_DYNAMIC, NULL);
    struct bytes names = {};
    for (const ElfW(Dyn) *entry = dynamic ? (void *)(module->dlpi_addr + dynamic->p_vaddr) : NULL;
         entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB && entry->d_un.d_ptr >= module->dlpi_addr)
            names.start = (const char *)entry->d_un.d_ptr;
        if (entry->d_tag == DT_STRSZ)
            names.size = entry->d_un.d_val;
    }
    return names.start ? names : (struct bytes){};
}

struct symbol_search {
    const char *text;
    uintptr_t own;
};

static int has_symbol(struct dl_phdr_info *module, size_t, void *state)
{
    const struct symbol_search *search = state;
    return !segment_of(module, PT_LOAD,
                       &(ElfW(Phdr)){.p_vaddr = search->own - module->dlpi_addr}) &&
           bytes_hold(module_symbol_names(module), search->text);
}

bool furrow_wrapper_others_have_symbol(const char *text, const void *own)
{
    return dl_iterate_phdr(has_symbol, &(struct symbol_search){text, (uintptr_t)own});
}

/* Every linker puts constants into the segment that has the unwind tables. */
struct bytes module_constants(const struct dl_phdr_info *module)
{
    const ElfW(Phdr) *tables = segment_of(module, PT_GNU_EH_FRAME, NULL);
    const ElfW(Phdr) *segment = tables ? segment_of(module, PT_LOAD, tables) : NULL;
    return segment ? (struct bytes){(const char *)(module->dlpi_addr + segment->p_vaddr),
                                    segment->p_filesz}
                   : (struct bytes){};
}

/* Without setenv(), which would call malloc. */
void inject_module(const char *variable, const char *module)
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
