/* From the monitor's N.samples to the profile and the trace. */
#ifndef FURROW_FINISH_SAMPLES_H
#define FURROW_FINISH_SAMPLES_H

#include "finish/gpu_parts.h"

/* Of OTF2, at most: a timestamp and a metric event, and a series' definitions. */
#define BYTES_A_READING 26U
#define BYTES_A_SERIES 160U

/* As the trace has it: a running total counts from 0, and a share holds until the next reading. */
struct monitor_reading {
    uint64_t ticks;
    double value;
    uint32_t series; /* in the process's facts */
};

/* Waits for the monitor's last sample, and fills in the process's series and conversion->readings.
 * A killed process has lived until its last sample, so this may move the journal's end. */
void read_samples(struct conversion *conversion, struct journal *journal);

/* To a location of their own. False if libotf2 failed. */
bool write_samples(const struct conversion *conversion, struct window window,
                   OTF2_Archive *archive);

/* `seats` is by member of the run. The other two are the first ids that are free. */
void define_samples(struct definer *definer, const struct seat *seats, OTF2_MetricRef metric,
                    OTF2_MetricMemberRef member);

#endif
