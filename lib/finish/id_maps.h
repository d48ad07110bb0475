#ifndef FURROW_FINISH_ID_MAPS_H
#define FURROW_FINISH_ID_MAPS_H

#include "finish/archive.h"
#include "finish/part.h"

/* Writes the local definitions of the locations whose ids differ from the run's. */
bool write_id_maps(const struct part *run, OTF2_Archive *archive);

uint32_t longest_id_map(const struct part *run);

#endif
