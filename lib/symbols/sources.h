/* Where functions are defined, from DWARF. A compilation unit is read when first needed.
 * Open and search on a side stack: if libdw runs out of memory, the job is abandoned, and the
 * sources are then only good for closing. */
#ifndef FURROW_SYMBOLS_SOURCES_H
#define FURROW_SYMBOLS_SOURCES_H

#include <elfutils/libdw.h>

struct spans {
    struct span *list;
    size_t count, capacity;
};

/* Starts zeroed, and then knows no function. */
struct sources {
    Dwarf *dwarf, *shared_dwarf;
    Elf *shared_file;
    struct spans unit_spans;
    struct unit *units;
    void *paths; /* a search tree */
};

enum language { LANGUAGE_UNKNOWN, LANGUAGE_FORTRAN, LANGUAGE_OTHER };

/* Strings are borrowed until sources_close(). */
struct source {
    const char *name; /* without its scope; NULL if unknown */
    const char *file; /* "" if unknown */
    uint32_t line;
    enum language language;
    bool is_static; /* false if unknown */
};

void sources_open(struct sources *sources, Elf *elf, const char *path);

/* Fills in what is known about the function or clone that starts at `address`. */
void sources_find(struct sources *sources, uint64_t address, struct source *source);

/* The file and line of the instruction at `address`. If it belongs to an inlined function, `name`
 * is that function's: the linker's spelling where there is one. Each `level` above 0 goes one
 * function outwards, to where the last was inlined. False if there are not that many. */
bool sources_find_instruction(struct sources *sources, uint64_t address, unsigned level,
                              struct source *source);

void sources_close(struct sources *sources);

#endif
