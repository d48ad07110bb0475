/* What names.so exports. It brings libdw and libiberty only to programs that ask for names. */
#ifndef FURROW_RUNTIME_NAMES_H
#define FURROW_RUNTIME_NAMES_H

#include "filter/filter.h"
#include "symbols/symbols.h"

struct names {
    __typeof__(symbols_open) *open;
    __typeof__(symbols_find) *find;
    __typeof__(filter_create) *create_filter;
    __typeof__(filter_excludes) *excludes;
};

extern __attribute__((visibility("default"))) const struct names furrow_names;

#endif
