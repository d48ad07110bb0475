#include "profile/annex.h"

static const struct annex_table tables[] = {};

const struct annex facts_annex = ANNEX("facts", facts, tables, NULL);
