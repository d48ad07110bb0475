/* Calls of the runtime and driver APIs, as regions on the calling thread. */
#ifndef FURROW_CUDA_CALLS_H
#define FURROW_CUDA_CALLS_H

#include <cupti.h>

/* For both sites of both domains. True if the call destroys a context. */
bool calls_record(CUpti_CallbackDomain domain, CUpti_CallbackId id, const CUpti_CallbackData *data);

/* Ends the calling thread's open call, whose exit CUPTI is not going to report. */
void calls_abandon(void);

#endif
