/* What names.so exports. It brings libdw and libiberty only to programs that ask for names. */
#ifndef FURROW_RUNTIME_NAMES_H
#define FURROW_RUNTIME_NAMES_H

#include "filter/filter.h"
#include "symbols/symbols.h"

struct names {
    typeof(symbols_open) *open;
    typeof(symbols_find) *find;
    typeof(filter_create) *create_filter;
    typeof(filter_excludes) *excludes;
};

extern __attribute__((visibility("default"))) const struct names furrow_names;

#endif
