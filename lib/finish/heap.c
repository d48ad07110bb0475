#include "finish/heap.h"

void convert_heap(struct conversion *conversion)
{
    (void)conversion;
}
