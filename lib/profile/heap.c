#include "profile/annex.h"

static const struct annex_table tables[] = {};

const struct annex heap_annex = ANNEX("heap", heap, tables, NULL);
