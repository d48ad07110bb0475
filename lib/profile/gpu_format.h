/* The columns of a process's "gpu" in profile.json. */
#ifndef FURROW_PROFILE_GPU_FORMAT_H
#define FURROW_PROFILE_GPU_FORMAT_H

#include "profile/format.h"

extern const struct profile_field gpu_device_fields[18], gpu_stream_fields[4], gpu_work_fields[17];

#endif
