/* The least that any CUPTI activity client costs: it takes the records, and throws them away. */
#include <cupti.h>
#include <stdlib.h>

#define BUFFER_BYTES (8U << 20)

static void CUPTIAPI lend(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = malloc(BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
}

static void CUPTIAPI discard(CUcontext, uint32_t, uint8_t *buffer, size_t, size_t)
{
    free(buffer);
}

/* A baseline that records nothing would be no baseline. */
int InitializeInjection(void)
{
    if (cuptiActivityRegisterCallbacks(lend, discard) != CUPTI_SUCCESS ||
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) != CUPTI_SUCCESS)
        abort();
    return 1;
}
