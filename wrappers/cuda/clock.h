/* CUPTI wants a clock of nanoseconds. It gets the journal's ticks at a fixed scale, so that its
 * times turn back into ticks however the host's clock is adjusted meanwhile. */
#ifndef FURROW_CUDA_CLOCK_H
#define FURROW_CUDA_CLOCK_H

#include <stdint.h>

void clock_start(void);

/* For cuptiActivityRegisterTimestampCallback(). */
uint64_t clock_for_cupti(void);

/* The ticks at one of CUPTI's times. 0 if that cannot be true: before the start, or yet to come. */
uint64_t clock_from_cupti(uint64_t ns);

#endif
