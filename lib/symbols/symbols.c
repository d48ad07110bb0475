#include "symbols/symbols.h"

#include "symbols/debug_file.h"
#include "symbols/elf_file.h"
#include "symbols/functions.h"
#include "symbols/names.h"
#include "symbols/side_stack.h"
#include "symbols/sources.h"

#include <stdlib.h>
#include <string.h>

struct symbols {
    Elf *module, *debug_file;
    char *dwarf_path;
    struct functions functions;
    struct sources sources;
    bool has_sources;
    struct side_stack *stack;
    char *inlined_name; /* of the latest call that was looked up */
};

struct call_lookup {
    struct symbols *symbols;
    uint64_t address;
    unsigned level;
    struct symbol *symbol;
    bool has_level;
};

struct lookup {
    struct symbols *symbols;
    struct function *function;
};

/* Functions of libc and libstdc++ are recorded too, when their inline copies are instrumented.
 * Inflating a distribution's debug file for those few lines would add 0.1 s to every run. */
static bool lines_are_worth_reading(const struct symbols *symbols)
{
    return !symbols->debug_file || symbols->functions.calls_hooks ||
           elf_file_debug_info(symbols->debug_file) == DEBUG_INFO_PLAIN;
}

static void open_sources(void *argument)
{
    struct symbols *symbols = argument;
    sources_open(&symbols->sources, symbols->debug_file ? symbols->debug_file : symbols->module,
                 symbols->dwarf_path);
}

static bool load(struct symbols *symbols, const char *path, struct error *error)
{
    if (elf_file_debug_info(symbols->module) == DEBUG_INFO_NONE)
        symbols->debug_file = debug_file_open(symbols->module, path, &symbols->dwarf_path);
    if (!symbols->debug_file)
        symbols->dwarf_path = strdup(path);
    symbols->stack = side_stack_create();
    if (!symbols->dwarf_path || !symbols->stack ||
        !functions_read(&symbols->functions, symbols->module, symbols->debug_file))
        return fail(error, "no memory for the symbols of %s", path);
    symbols->has_sources =
        lines_are_worth_reading(symbols) && side_stack_run(symbols->stack, open_sources, symbols);
    return true;
}

static bool is_same_build(Elf *module, const char *path, const uint8_t *build_id, size_t size,
                          struct error *error)
{
    return size == 0 || elf_file_has_build_id(module, build_id, size) ||
           fail(error,
                "%s was rebuilt or replaced after the program loaded it: its build id differs",
                path);
}

struct symbols *symbols_open(const char *path, const uint8_t *build_id, size_t build_id_size,
                             struct error *error)
{
    struct symbols *symbols = calloc(1, sizeof *symbols);
    if (!symbols) {
        fail(error, "no memory for the symbols of %s", path);
        return NULL;
    }
    symbols->module = elf_file_open(path, error);
    if (symbols->module && is_same_build(symbols->module, path, build_id, build_id_size, error) &&
        load(symbols, path, error))
        return symbols;
    symbols_close(symbols);
    return NULL;
}

static struct source source_of(struct symbols *symbols, const struct function *function)
{
    struct source source = {.file = ""};
    if (symbols->has_sources)
        sources_find(&symbols->sources, function->address, &source);
    return source;
}

static char *display_name(const struct symbols *symbols, const char *mangled,
                          const struct source *source)
{
    bool is_fortran = source->language == LANGUAGE_FORTRAN;
    if (source->language == LANGUAGE_UNKNOWN)
        is_fortran = symbols->functions.has_fortran && !symbols->functions.has_other_language;
    if (is_fortran && source->name && name_is_fortran_program(mangled))
        return strdup(source->name);
    return name_demangle(mangled, is_fortran);
}

static void free_description(struct symbol *description)
{
    if (description) {
        free((char *)description->name);
        free((char *)description->mangled);
        free(description);
    }
}

/* NULL if memory ran out. */
static struct symbol *describe(struct symbols *symbols, const struct function *function)
{
    struct source source = source_of(symbols, function);
    struct symbol *description = malloc(sizeof *description);
    if (!description)
        return NULL;
    char *mangled = strndup(function->symbol, name_split(function->symbol).base);
    *description = (struct symbol){
        .name = mangled ? display_name(symbols, mangled, &source) : NULL,
        .mangled = mangled,
        .file = source.file,
        .line = source.line,
        .offset = function->address,
    };
    if (description->name)
        return description;
    free_description(description);
    return NULL;
}

static void look_up(void *argument)
{
    struct lookup *lookup = argument;
    struct symbols *symbols = lookup->symbols;
    struct function *function = lookup->function;
    if (name_split(function->symbol).is_clone) {
        bool is_static = source_of(symbols, function).is_static;
        function = functions_original(&symbols->functions, function, is_static);
    }
    if (!function->description)
        function->description = describe(symbols, function);
    lookup->function = function;
}

bool symbols_find(struct symbols *symbols, uint64_t offset, struct symbol *symbol)
{
    struct lookup lookup = {symbols, functions_at(&symbols->functions, offset)};
    if (!lookup.function)
        return false;
    /* Only the search for a line is ever abandoned; the name does without it. */
    while (!lookup.function->description && !side_stack_run(symbols->stack, look_up, &lookup))
        symbols->has_sources = false;
    if (!lookup.function->description)
        return false;
    *symbol = *lookup.function->description;
    return true;
}

static void look_up_call(void *argument)
{
    struct call_lookup *lookup = argument;
    struct symbols *symbols = lookup->symbols;
    struct source source = {.file = ""};
    lookup->has_level =
        sources_find_instruction(&symbols->sources, lookup->address, lookup->level, &source);
    lookup->symbol->file = source.file;
    lookup->symbol->line = source.line;
    if (source.name)
        symbols->inlined_name = name_demangle(source.name, source.language == LANGUAGE_FORTRAN);
    if (symbols->inlined_name) {
        lookup->symbol->name = symbols->inlined_name;
        lookup->symbol->mangled = source.name;
    }
}

bool symbols_find_inlined_call(struct symbols *symbols, uint64_t offset, unsigned level,
                               struct symbol *symbol)
{
    /* The return address itself may lie in the next line, or even the next function. */
    struct call_lookup lookup = {symbols, offset - 1, level, symbol, level == 0};
    if (!symbols_find(symbols, lookup.address, symbol))
        return false;
    free(symbols->inlined_name);
    symbols->inlined_name = NULL;
    symbol->file = "";
    symbol->line = 0;
    if (symbols->has_sources)
        symbols->has_sources = side_stack_run(symbols->stack, look_up_call, &lookup);
    return lookup.has_level;
}

bool symbols_find_call(struct symbols *symbols, uint64_t offset, struct symbol *symbol)
{
    return symbols_find_inlined_call(symbols, offset, 0, symbol);
}

void symbols_close(struct symbols *symbols)
{
    if (!symbols)
        return;
    for (size_t i = 0; i < symbols->functions.count; i++)
        free_description(symbols->functions.list[i].description);
    functions_free(&symbols->functions);
    sources_close(&symbols->sources);
    side_stack_destroy(symbols->stack);
    elf_end(symbols->debug_file);
    elf_end(symbols->module);
    free(symbols->inlined_name);
    free(symbols->dwarf_path);
    free(symbols);
}
