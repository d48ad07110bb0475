#include "profile/format.h"

const char *const role_names[] = {
#define ROLE(id, name, group, otf2_role, otf2_paradigm) name,
#include "base/roles.def"
#undef ROLE
    NULL};
const char *const ending_names[] = {"exit", "signal", "abrupt", "running", "unknown", NULL};
const char *const column_names[COLUMN_COUNT] = {"parent", "region", "calls", "total_ns"};
