/* Reads CUPTI's activity records. No other file knows their layouts. */
#ifndef FURROW_CUDA_RECORDS_H
#define FURROW_CUDA_RECORDS_H

#include "piece.h"

#include <cupti.h>

/* Asks CUPTI for the kinds that are read here. After a failure none is enabled. */
CUptiResult records_enable(void);

/* A synchronisation's record names its context, but not its device. */
void records_note_context(CUcontext context);

/* Defines what the record describes. False if it is no piece, or is lost, which is counted. */
bool records_read(const CUpti_Activity *record, struct piece *piece);

bool records_have_shown_a_device(void);

#endif
