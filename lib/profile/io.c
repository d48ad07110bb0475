#include "profile/annex.h"

static const struct annex_table tables[] = {};

const struct annex io_annex = ANNEX("io", io, tables, NULL);
