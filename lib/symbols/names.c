#include "symbols/names.h"

#include <libiberty/demangle.h>
#include <stdlib.h>
#include <string.h>

#define FORTRAN_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_$"

/* The demangler's own limit, 1,024 characters, is too low for expression templates. It is there
 * to protect the stack, of which a character can take about 300 bytes. */
enum { LONGEST_MANGLED_NAME = 16384 };

static const char *const clone_words[] = {"part",       "isra",        "constprop", "cold",
                                          "localalias", "specialized", "clone",     NULL};
static const char *const renaming_words[] = {"lto_priv", "llvm", "__uniq", NULL};

static bool starts_with_word(const char *text, const char *const *words)
{
    size_t length = strcspn(text, ".@");
    for (; *words; words++)
        if (strlen(*words) == length && memcmp(text, *words, length) == 0)
            return true;
    return false;
}

struct name_parts name_split(const char *symbol)
{
    const char *first = symbol + strcspn(symbol, ".@");
    const char *end = first;
    while (*end == '.' && (end == symbol || !starts_with_word(end + 1, clone_words)))
        end += 1 + strcspn(end + 1, ".@");
    struct name_parts parts = {end - symbol, end - symbol, *end == '.'};
    /* A bare number marks a contained procedure or a nested function. */
    if (first > symbol && first < end &&
        ((first[1] >= '0' && first[1] <= '9') || starts_with_word(first + 1, renaming_words)))
        parts.base = first - symbol;
    return parts;
}

struct text {
    char *bytes;
    size_t used, size;
    bool out_of_memory;
};

static void append(const char *piece, size_t length, void *opaque)
{
    struct text *text = opaque;
    if (text->used + length >= text->size) {
        size_t size = text->size + text->used + length + 1;
        char *bytes = realloc(text->bytes, size);
        if (!bytes) {
            text->out_of_memory = true;
            return;
        }
        text->bytes = bytes;
        text->size = size;
    }
    memcpy(text->bytes + text->used, piece, length);
    text->used += length;
    text->bytes[text->used] = '\0';
}

static bool decode_whole(const char *mangled, struct text *text)
{
    text->used = 0;
    return cplus_demangle_v3_callback(mangled, DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT,
                                      append, text);
}

/* libiberty cannot read most constraints of C++20, which start with Q, Tk or Tn. What comes before
 * the first is a name too, once its lists are closed. The search runs backwards, as those letters
 * also occur in identifiers. */
static bool decode_up_to_constraint(const char *mangled, struct text *text)
{
    enum { MOST_CUTS = 32, MOST_OPEN_LISTS = 8 };
    char name[LONGEST_MANGLED_NAME + MOST_OPEN_LISTS + 1];
    size_t length = (size_t)(stpcpy(name, mangled) - name);
    for (int cuts = 0; length-- && cuts < MOST_CUTS;) {
        const char *cut = mangled + length;
        if (*cut != 'Q' && strncmp(cut, "Tk", 2) != 0 && strncmp(cut, "Tn", 2) != 0)
            continue;
        cuts++;
        for (size_t end = length; end <= length + MOST_OPEN_LISTS; name[end++] = 'E') {
            name[end] = '\0';
            if (decode_whole(name, text))
                return true;
        }
    }
    return false;
}

/* Nor does it know the F before the name of a constrained friend, which can simply go. */
static bool decode_friend(const char *mangled, struct text *text)
{
    enum { MOST_TRIES = 8 };
    char name[LONGEST_MANGLED_NAME + 1];
    const char *mark = strchr(mangled, 'F');
    for (int tries = 0; mark && tries < MOST_TRIES; tries++, mark = strchr(mark + 1, 'F')) {
        stpcpy(mempcpy(name, mangled, (size_t)(mark - mangled)), mark + 1);
        if (decode_whole(name, text) || decode_up_to_constraint(name, text))
            return true;
    }
    return false;
}

static bool decode_cxx(const char *mangled, struct text *text)
{
    if (strlen(mangled) > LONGEST_MANGLED_NAME)
        return false;
    return decode_whole(mangled, text) ||
           (strncmp(mangled, "_Z", 2) == 0 &&
            (decode_up_to_constraint(mangled, text) || decode_friend(mangled, text)));
}

static void append_module(struct text *text, const char *module, size_t length)
{
    append(module, length, text);
    append("::", 2, text);
}

/* __module_MOD_procedure, or __module.submodule_MOD_procedure. */
static bool decode_gfortran(const char *mangled, struct text *text)
{
    if (mangled[0] != '_' || mangled[1] != '_')
        return false;
    const char *module = mangled + 2;
    const char *mark = module + strspn(module, FORTRAN_LETTERS ".");
    if (mark - module < 2 || strncmp(mark - 1, "_MOD_", 5) != 0 || !mark[4])
        return false;
    size_t length = strcspn(module, ".M");
    append_module(text, module, module[length] == '.' ? length : length - 1);
    append(mark + 4, strlen(mark + 4), text);
    return true;
}

/* _Q, then a capital and a name for each scope: Module, Submodule, host F, Procedure. */
static bool decode_flang(const char *mangled, struct text *text)
{
    if (strncmp(mangled, "_Q", 2) != 0)
        return false;
    const char *scope = mangled + 2;
    const char *procedure = scope + strspn(scope, FORTRAN_LETTERS "MSF");
    if (*procedure != 'P' || !procedure[1])
        return false;
    if (*scope == 'M')
        append_module(text, scope + 1, strspn(scope + 1, FORTRAN_LETTERS));
    append(procedure + 1, strlen(procedure + 1), text);
    return true;
}

/* An external procedure. Intel's module_mp_procedure_ could be one too, so its _mp_ stays. */
static bool decode_underscored(const char *mangled, struct text *text)
{
    const char *end = mangled + strspn(mangled, FORTRAN_LETTERS);
    if (*end || mangled[0] == '_' || end == mangled || end[-1] != '_')
        return false;
    append(mangled, end - 1 - mangled, text);
    return true;
}

char *name_demangle(const char *mangled, bool is_fortran)
{
    struct text text = {};
    if (!decode_gfortran(mangled, &text) && !decode_flang(mangled, &text) &&
        !(is_fortran && decode_underscored(mangled, &text)) && !decode_cxx(mangled, &text)) {
        text.used = 0;
        append(mangled, strlen(mangled), &text);
    }
    if (!text.out_of_memory)
        return text.bytes;
    free(text.bytes);
    return NULL;
}

bool name_is_fortran_program(const char *mangled)
{
    return strcmp(mangled, "MAIN__") == 0 || strcmp(mangled, "_QQmain") == 0;
}
