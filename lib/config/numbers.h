/* Each option's position in the table. */
#ifndef FURROW_CONFIG_NUMBERS_H
#define FURROW_CONFIG_NUMBERS_H

enum option_number {
#define OPTION(key, type, fallback, help) OPTION_##key,
#include "config/options.def"
#undef OPTION
    OPTION_COUNT
};

#endif
