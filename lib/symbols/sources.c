#include "symbols/sources.h"

#include "symbols/debug_file.h"
#include "symbols/search.h"
#include "symbols/side_stack.h"

#include <dwarf.h>
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_NAMESPACES 16U

/* A stretch of code, and the compilation unit or the function that it belongs to. */
struct span {
    uint64_t start, end;
    Dwarf_Die die;
    struct unit *unit;
};

struct unit {
    struct unit *next;
    struct spans function_spans;
    enum { READ_NOTHING, READ_OUTER_FUNCTIONS, READ_ALL } progress;
};

struct path {
    const char *written; /* libdw's string, whose address is the key */
    char *absolute;
};

static void *or_abandon(void *allocation)
{
    if (!allocation)
        side_stack_abandon();
    return allocation;
}

static void add_spans(struct spans *spans, Dwarf_Die *die, struct unit *unit)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        /* Linkers put the code that they discard at 0, 1 or -1. */
        if (start <= 1 || end <= start)
            continue;
        if (spans->count == spans->capacity) {
            size_t capacity = 2 * spans->capacity + 4;
            spans->list = or_abandon(reallocarray(spans->list, capacity, sizeof *spans->list));
            spans->capacity = capacity;
        }
        spans->list[spans->count++] = (struct span){start, end, *die, unit};
    }
}

static void sort_spans(struct spans *spans)
{
    if (spans->count)
        qsort(spans->list, spans->count, sizeof *spans->list, compare_addresses);
}

static struct span *span_at(const struct spans *spans, uint64_t address)
{
    struct span *span = search_at_or_below(spans->list, spans->count, sizeof *span, address);
    return span && address < span->end ? span : NULL;
}

/* From each unit's own ranges, because clang writes no .debug_aranges. */
static void index_units(struct sources *sources)
{
    Dwarf_Die die;
    for (Dwarf_CU *cu = NULL; !dwarf_get_units(sources->dwarf, cu, &cu, NULL, NULL, &die, NULL);) {
        struct unit *unit = or_abandon(calloc(1, sizeof *unit));
        unit->next = sources->units;
        sources->units = unit;
        if (die.addr)
            add_spans(&sources->unit_spans, &die, unit);
    }
    sort_spans(&sources->unit_spans);
}

void sources_open(struct sources *sources, Elf *elf, const char *path)
{
    sources->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (!sources->dwarf)
        return;
    /* libdw's own handler would end the process. */
    dwarf_new_oom_handler(sources->dwarf, side_stack_abandon);
    /* libdw would find this file too, but keep its descriptor. */
    sources->shared_file = debug_file_open_shared(sources->dwarf, path);
    if (sources->shared_file)
        sources->shared_dwarf = dwarf_begin_elf(sources->shared_file, DWARF_C_READ, NULL);
    if (sources->shared_dwarf) {
        dwarf_new_oom_handler(sources->shared_dwarf, side_stack_abandon);
        dwarf_setalt(sources->dwarf, sources->shared_dwarf);
    }
    index_units(sources);
}

static int add_function(Dwarf_Die *function, void *unit)
{
    add_spans(&((struct unit *)unit)->function_spans, function, unit);
    return DWARF_CB_OK;
}

/* Most of a unit is its classes and the insides of its functions, where few others are defined. */
static void add_outer_functions(Dwarf_Die scope, struct unit *unit, unsigned depth)
{
    for (int status = dwarf_child(&scope, &scope); status == 0;
         status = dwarf_siblingof(&scope, &scope)) {
        int tag = dwarf_tag(&scope);
        if (tag == DW_TAG_subprogram)
            add_function(&scope, unit);
        else if ((tag == DW_TAG_namespace || tag == DW_TAG_module) && depth < MOST_NAMESPACES)
            add_outer_functions(scope, unit, depth + 1);
    }
}

static void read_more_of_unit(struct unit *unit, Dwarf_Die *die)
{
    /* After -gsplit-dwarf the functions are in a .dwo file. */
    Dwarf_Die split = {};
    dwarf_cu_info(die->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    if (split.addr)
        dwarf_new_oom_handler(dwarf_cu_getdwarf(split.cu), side_stack_abandon);
    die = split.addr ? &split : die;
    unit->function_spans.count = 0;
    if (unit->progress == READ_NOTHING)
        add_outer_functions(*die, unit, 0);
    else
        dwarf_getfuncs(die, add_function, unit, 0);
    sort_spans(&unit->function_spans);
    unit->progress++;
}

static char *make_absolute(const char *written, Dwarf_Die *unit)
{
    Dwarf_Attribute attribute;
    const char *directory =
        dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
    char *joined;
    /* A directory is relative after -fdebug-prefix-map, and then says nothing about this machine.
     */
    if (written[0] == '/' || !directory || directory[0] != '/')
        joined = strdup(written);
    else if (asprintf(&joined, "%s/%s", directory, written) < 0)
        return NULL;
    /* Only the file system knows where ".." leads. */
    char *resolved =
        joined && joined[0] == '/' && strstr(joined, "./") ? realpath(joined, NULL) : NULL;
    if (!resolved)
        return joined;
    free(joined);
    return resolved;
}

static int compare_paths(const void *a, const void *b)
{
    return COMPARE((uintptr_t)((const struct path *)a)->written,
                   (uintptr_t)((const struct path *)b)->written);
}

static void free_path(void *path)
{
    free(((struct path *)path)->absolute);
    free(path);
}

static const char *absolute_path(struct sources *sources, const char *written, Dwarf_Die *unit)
{
    struct path **known = tfind(&(struct path){.written = written}, &sources->paths, compare_paths);
    if (known)
        return (*known)->absolute;
    struct path *path = or_abandon(malloc(sizeof *path));
    *path = (struct path){written, make_absolute(written, unit)};
    if (!path->absolute || !tsearch(path, &sources->paths, compare_paths)) {
        free_path(path);
        side_stack_abandon();
    }
    return path->absolute;
}

/* Not dwarf_decl_file(), which before elfutils 0.190 rejects DWARF 5's file number 0. */
static void read_place(struct sources *sources, Dwarf_Die *die, unsigned file_attribute,
                       unsigned line_attribute, struct source *source)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Half version;
    Dwarf_Die unit;
    Dwarf_Files *files;
    Dwarf_Word line;
    if (dwarf_formudata(dwarf_attr_integrate(die, line_attribute, &attribute), &line) ||
        dwarf_formudata(dwarf_attr_integrate(die, file_attribute, &attribute), &number) ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (number == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return;
    const char *written = dwarf_filesrc(files, number, NULL, NULL);
    if (written) {
        source->file = absolute_path(sources, written, &unit);
        source->line = line;
    }
}

/* The first of the rows at a function's start has its own line; the last, its first statement's. */
static Dwarf_Line *first_row_at(Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Lines *rows;
    size_t first = 0, end;
    Dwarf_Addr found;
    bool ends_sequence;
    if (dwarf_getsrclines(unit, &rows, &end) != 0)
        return NULL;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        Dwarf_Line *row = dwarf_onesrcline(rows, middle);
        dwarf_lineaddr(row, &found);
        dwarf_lineendsequence(row, &ends_sequence);
        if (found < address || (found == address && ends_sequence))
            first = middle + 1;
        else
            end = middle;
    }
    Dwarf_Line *row = dwarf_onesrcline(rows, first);
    return dwarf_lineaddr(row, &found) == 0 && found == address ? row
                                                                : dwarf_getsrc_die(unit, address);
}

static void read_line(struct sources *sources, Dwarf_Die *unit, Dwarf_Line *row,
                      struct source *source)
{
    const char *written = dwarf_linesrc(row, NULL, NULL);
    int line;
    if (written && dwarf_lineno(row, &line) == 0) {
        source->file = absolute_path(sources, written, unit);
        source->line = line;
    }
}

static enum language language_of(Dwarf_CU *cu)
{
    Dwarf_Die unit;
    switch (dwarf_srclang(dwarf_cu_die(cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL))) {
    case -1:
        return LANGUAGE_UNKNOWN;
    case DW_LANG_Fortran77:
    case DW_LANG_Fortran90:
    case DW_LANG_Fortran95:
    case DW_LANG_Fortran03:
    case DW_LANG_Fortran08:
        return LANGUAGE_FORTRAN;
    default:
        return LANGUAGE_OTHER;
    }
}

static void read_function(struct sources *sources, Dwarf_Die *function, struct source *source)
{
    Dwarf_Attribute name;
    source->name = dwarf_formstring(dwarf_attr_integrate(function, DW_AT_name, &name));
    /* After link-time optimisation, only the unit that names a function is in its language. */
    if (source->name)
        source->language = language_of(name.cu);
    read_place(sources, function, DW_AT_decl_file, DW_AT_decl_line, source);
    source->is_static = source->line && !dwarf_hasattr_integrate(function, DW_AT_external);
}

/* Returns the unit, or NULL; `function` may be NULL within a unit. */
static struct span *locate(struct sources *sources, uint64_t address, struct span **function)
{
    struct span *in_unit = span_at(&sources->unit_spans, address);
    if (!in_unit)
        return NULL;
    struct unit *unit = in_unit->unit;
    while (!(*function = span_at(&unit->function_spans, address)) && unit->progress != READ_ALL)
        read_more_of_unit(unit, &in_unit->die);
    return in_unit;
}

void sources_find(struct sources *sources, uint64_t address, struct source *source)
{
    struct span *in_function, *in_unit = locate(sources, address, &in_function);
    if (!in_unit)
        return;
    source->language = language_of(in_unit->die.cu);
    if (in_function)
        read_function(sources, &in_function->die, source);
    /* Lambdas, assembly and -gline-tables-only declare no place. */
    if (!source->line)
        read_line(sources, &in_unit->die, first_row_at(&in_unit->die, address), source);
}

/* Descends through the blocks and inlined calls that hold `address`, and stops after `most` such
 * calls. Returns how many it has passed, and the last in `call`. */
static unsigned find_inlined_call(Dwarf_Die scope, uint64_t address, unsigned most, Dwarf_Die *call)
{
    unsigned count = 0;
    for (int status = dwarf_child(&scope, &scope); status == 0 && count < most;) {
        if (dwarf_haspc(&scope, address) != 1) {
            status = dwarf_siblingof(&scope, &scope);
            continue;
        }
        if (dwarf_tag(&scope) == DW_TAG_inlined_subroutine) {
            *call = scope;
            count++;
        }
        status = dwarf_child(&scope, &scope);
    }
    return count;
}

static void read_inlined_name(Dwarf_Die *call, struct source *source)
{
    Dwarf_Attribute name;
    if (dwarf_attr_integrate(call, DW_AT_linkage_name, &name) ||
        dwarf_attr_integrate(call, DW_AT_name, &name)) {
        source->name = dwarf_formstring(&name);
        source->language = language_of(name.cu);
    }
}

bool sources_find_instruction(struct sources *sources, uint64_t address, unsigned level,
                              struct source *source)
{
    struct span *in_function = NULL, *in_unit = locate(sources, address, &in_function);
    Dwarf_Die call;
    unsigned depth =
        in_function ? find_inlined_call(in_function->die, address, UINT_MAX, &call) : 0;
    if (!in_unit || level > depth)
        return level == 0;
    if (level == 0)
        read_line(sources, &in_unit->die, dwarf_getsrc_die(&in_unit->die, address), source);
    else if (find_inlined_call(in_function->die, address, depth - level + 1, &call))
        read_place(sources, &call, DW_AT_call_file, DW_AT_call_line, source);
    if (level < depth && find_inlined_call(in_function->die, address, depth - level, &call))
        read_inlined_name(&call, source);
    return true;
}

void sources_close(struct sources *sources)
{
    for (struct unit *unit; (unit = sources->units);) {
        sources->units = unit->next;
        free(unit->function_spans.list);
        free(unit);
    }
    free(sources->unit_spans.list);
    tdestroy(sources->paths, free_path);
    dwarf_end(sources->dwarf);
    dwarf_end(sources->shared_dwarf);
    elf_end(sources->shared_file);
}
