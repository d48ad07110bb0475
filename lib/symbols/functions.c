#include "symbols/functions.h"

#include "base/hash.h"
#include "symbols/names.h"
#include "symbols/search.h"

#include <fnmatch.h>
#include <stdlib.h>

/* A function, filed under the name and scope that it shares with its clones. */
struct relative {
    uint64_t hash;
    struct function *function;
};

static void note_source_file(struct functions *functions, const char *name)
{
    if (fnmatch("*.f@(|or|tn|[0-9][0-9])", name, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
        functions->has_fortran = true;
    else if (fnmatch("@(|*.o|crtstuff.c)", name, FNM_EXTMATCH) != 0) /* not start-up code */
        functions->has_other_language = true;
}

static bool is_hook(const char *name)
{
    return strncmp(name, "__cyg_profile_", 14) == 0 || strncmp(name, "__fentry__", 10) == 0;
}

/* An imported function has an address too if a program that is not position-independent takes
 * it: that of its PLT entry. */
static void add_function(struct functions *functions, const GElf_Sym *entry, const char *name,
                         uint32_t object)
{
    bool is_import = entry->st_shndx == SHN_UNDEF;
    functions->calls_hooks |= is_import && is_hook(name);
    if (GELF_ST_TYPE(entry->st_info) != STT_FUNC || !entry->st_value || !name[0])
        return;
    uint8_t binding = GELF_ST_BIND(entry->st_info);
    bool is_static = binding == STB_LOCAL && GELF_ST_VISIBILITY(entry->st_other) == STV_DEFAULT;
    functions->list[functions->count++] = (struct function){
        .address = entry->st_value,
        .size = is_import ? 0 : entry->st_size,
        .symbol = name,
        .scope = is_static ? object : 0,
        .binding = binding,
    };
}

static bool read_table(struct functions *functions, Elf *elf, Elf_Data *table, size_t names)
{
    size_t count = table->d_size / gelf_fsize(elf, ELF_T_SYM, 1, EV_CURRENT);
    struct function *list =
        reallocarray(functions->list, functions->count + count + 1, sizeof *list);
    if (!list)
        return false;
    functions->list = list;
    uint32_t object = 0;
    GElf_Sym entry;
    for (int i = 1; gelf_getsym(table, i, &entry); i++) {
        const char *name = elf_strptr(elf, names, entry.st_name);
        if (!name)
            continue;
        if (GELF_ST_TYPE(entry.st_info) == STT_FILE) {
            /* The linker lists the global functions that it made local under a nameless file. */
            object = name[0] ? i : 0;
            note_source_file(functions, name);
        } else {
            add_function(functions, &entry, name, object);
        }
    }
    return true;
}

static bool read_tables(struct functions *functions, Elf *elf, GElf_Word type)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != type)
            continue;
        Elf_Data *table = elf_getdata(section, NULL);
        if (table && !read_table(functions, elf, table, header.sh_link))
            return false;
    }
    return true;
}

/* Higher for the alias that a programmer would know: write, not __write or __GI___libc_write. */
static unsigned merit(const struct function *function)
{
    return (function->size > 0) << 4 | !name_split(function->symbol).is_clone << 3 |
           (function->binding != STB_LOCAL) << 2 | (function->symbol[0] != '_') << 1 |
           (function->binding == STB_GLOBAL);
}

/* The best alias sorts last, where the search by address ends. */
static int compare_functions(const void *left, const void *right)
{
    const struct function *a = left;
    const struct function *b = right;
    if (a->address != b->address)
        return COMPARE(a->address, b->address);
    int order = (int)merit(a) - (int)merit(b);
    if (!order)
        order = (int)strcspn(b->symbol, "@") - (int)strcspn(a->symbol, "@");
    return order ? order : strcmp(b->symbol, a->symbol);
}

bool functions_read(struct functions *functions, Elf *module, Elf *debug_file)
{
    if (!read_tables(functions, debug_file ? debug_file : module, SHT_SYMTAB) ||
        !read_tables(functions, module, SHT_DYNSYM))
        return false;
    if (functions->count)
        qsort(functions->list, functions->count, sizeof *functions->list, compare_functions);
    return true;
}

struct function *functions_at(const struct functions *functions, uint64_t address)
{
    struct function *function =
        search_at_or_below(functions->list, functions->count, sizeof *function, address);
    if (function && address != function->address && address - function->address >= function->size)
        return NULL;
    return function;
}

static uint64_t hash_family(const char *symbol, uint32_t scope)
{
    return hash_mix(hash_bytes(symbol, name_split(symbol).stem), scope);
}

/* The head of a family sorts last: the function itself, else the clone at the lowest address. */
static int compare_relatives(const void *left, const void *right)
{
    const struct relative *a = left;
    const struct relative *b = right;
    if (a->hash != b->hash)
        return COMPARE(a->hash, b->hash);
    int order = name_split(b->function->symbol).is_clone - name_split(a->function->symbol).is_clone;
    return order ? order : COMPARE(b->function, a->function);
}

static bool index_by_stem(struct functions *functions)
{
    struct relative *index = calloc(functions->count, sizeof *index);
    if (!index)
        return false;
    for (size_t i = 0; i < functions->count; i++) {
        struct function *function = &functions->list[i];
        index[i] = (struct relative){hash_family(function->symbol, function->scope), function};
    }
    qsort(index, functions->count, sizeof *index, compare_relatives);
    functions->by_stem = index;
    return true;
}

static struct function *family_head(const struct functions *functions, const char *symbol,
                                    uint32_t scope)
{
    uint64_t hash = hash_family(symbol, scope);
    const struct relative *head =
        search_at_or_below(functions->by_stem, functions->count, sizeof *head, hash);
    return head && head->hash == hash ? head->function : NULL;
}

struct function *functions_original(struct functions *functions, struct function *clone,
                                    bool is_static)
{
    if (!functions->by_stem && !index_by_stem(functions))
        return clone;
    struct function *head = family_head(functions, clone->symbol, clone->scope);
    if (!is_static && name_split(head->symbol).is_clone) {
        struct function *global = family_head(functions, clone->symbol, 0);
        head = global ? global : head;
    }
    return functions_at(functions, head->address);
}

void functions_free(struct functions *functions)
{
    free(functions->list);
    free(functions->by_stem);
}
