/* The items of a list: separated by commas outside brackets. Blanks and empty items are dropped. */
#ifndef FURROW_CONFIG_LIST_H
#define FURROW_CONFIG_LIST_H

#include "config/settings.h"

/* Copies the next item and moves `*rest` past it. False at the end. */
bool list_next(const char **rest, setting_LIST item);

#endif
