#include "profile/format.h"

const char *const role_names[] = {"function", "user", "artificial", NULL};
const char *const ending_names[] = {"exit", "signal", "abrupt", "running", "unknown", NULL};
const char *const column_names[COLUMN_COUNT] = {"parent", "region", "calls", "total_ns"};
