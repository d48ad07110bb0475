#include "runtime/names.h"

const struct names furrow_names = {symbols_open, symbols_find, filter_create, filter_excludes};
