#include "finish/facts_compiler.h"

#include "base/keys.h"
#include "base/memory.h"
#include "journal/facts.h"
#include "symbols/debug_file.h"
#include "symbols/elf_file.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#define MOST_UNITS 200
#define MOST_COMPILERS 4

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Less its options, which may hold paths and definitions. Linkers and assemblers sign too. */
static void add_signature(struct keys *found, const char *text)
{
    static const char *const others[] = {"Linker:", "LLD ", "mold ", "GNU gold", "GNU AS"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (starts_with(text, others[i]))
            return;
    size_t length = strnlen(text, LONGEST_FACT_TEXT);
    const char *options = memmem(text, length, " -", 2);
    const char *command = memmem(text, length, " /", 2);
    length = options ? (size_t)(options - text) : length;
    length = command && command < text + length ? (size_t)(command - text) : length;
    if (length && found->count < MOST_COMPILERS)
        keys_add(found, text, length);
}

static const Elf_Data *find_comment(Elf *elf)
{
    size_t names = 0;
    GElf_Shdr header;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && strcmp(name, ".comment") == 0)
            return elf_getdata(section, NULL);
    }
    return NULL;
}

/* The C library's start-up files put GCC into every program, so any other compiler comes first. */
static void read_comment(struct keys *found, Elf *elf)
{
    const Elf_Data *data = find_comment(elf);
    if (!data || !data->d_buf)
        return;
    char *texts = memcpy(allocate(data->d_size + 1, 1), data->d_buf, data->d_size);
    for (int wants_gcc = 0; wants_gcc <= 1; wants_gcc++)
        for (const char *text = texts; text < texts + data->d_size; text += strlen(text) + 1)
            if (starts_with(text, "GCC: ") == wants_gcc)
                add_signature(found, text);
    free(texts);
}

static void read_producers(struct keys *found, Elf *elf)
{
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    Dwarf_CU *unit = NULL;
    Dwarf_Die entry;
    for (int i = 0;
         dwarf && i < MOST_UNITS && !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &entry, NULL);
         i++) {
        const char *producer =
            dwarf_formstring(dwarf_attr(&entry, DW_AT_producer, &(Dwarf_Attribute){}));
        if (producer)
            add_signature(found, producer);
    }
    dwarf_end(dwarf);
}

static Elf *open_if_same(const struct journal_module *program, const char *path)
{
    Elf *elf = elf_file_open(path, &(struct error){});
    if (elf && program->build_id_size &&
        !elf_file_has_build_id(elf, program->build_id, program->build_id_size)) {
        elf_end(elf);
        return NULL;
    }
    return elf;
}

/* Distributions strip .comment, and move it to the debug file. */
static void read_signatures(struct keys *found, Elf *elf, const char *path)
{
    read_comment(found, elf);
    if (!found->count)
        read_producers(found, elf);
    char *debug_path = NULL;
    Elf *debug_file = found->count ? NULL : debug_file_open(elf, path, &debug_path);
    if (debug_file)
        read_comment(found, debug_file);
    elf_end(debug_file);
    free(debug_path);
}

char *find_compilers(const struct journal_module *program, uint32_t pid)
{
    char *running = format_text("/proc/%u/exe", pid);
    Elf *elf = open_if_same(program, program->path);
    if (!elf && program->build_id_size)
        elf = open_if_same(program, running);
    struct keys found = {};
    if (elf)
        read_signatures(&found, elf, program->path);
    char *list = keys_join(&found, ", ", found.count);
    keys_free(&found);
    elf_end(elf);
    free(running);
    return list;
}
