/* Between the stand-in's devices and its CUPTI. */
#ifndef FURROW_TEST_ACTIVITY_H
#define FURROW_TEST_ACTIVITY_H

#include <cupti.h>

/* Sizes matter to the real cuptiActivityGetNextRecord(), so these are the library's own. */
union record {
    CUpti_Activity head;
#if CUPTI_API_VERSION >= 130000
    CUpti_ActivityKernel10 kernel;
#else
    CUpti_ActivityKernel9 kernel;
#endif
    CUpti_ActivityMemcpy6 copy;
    CUpti_ActivityMemcpyPtoP4 peer;
    CUpti_ActivityMemset4 set;
    CUpti_ActivitySynchronization2 wait;
    CUpti_ActivityMemory4 memory;
    CUpti_ActivityDevice5 device;
};

bool stand_in_is(const char *mode);

/* The subscriber's clock, if there is one. */
uint64_t activity_ns(void);

bool activity_has_all_waits(void);

/* Reports a fatal error, and detaches. */
void activity_fail(const char *message);

void activity_call_back(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data);

/* It is delivered once the real clock has reached `end`. */
void activity_add(const union record *record, size_t size, uint64_t end);

#endif
