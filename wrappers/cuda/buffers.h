/* Lends CUPTI its buffers, and puts their records in order. Safe from any thread. */
#ifndef FURROW_CUDA_BUFFERS_H
#define FURROW_CUDA_BUFFERS_H

#include <cupti.h>

CUptiResult buffers_register(void);

/* For when CUPTI detaches itself: a further call would race with that, or attach it again. */
void buffers_abandon(void);

/* Moves all finished work into the journal. Never waits for the device. The last flush also
 * takes the buffers that hold unfinished work. */
void buffers_flush(bool is_last);

#endif
