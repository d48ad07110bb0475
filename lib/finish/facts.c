#include "finish/facts.h"

void convert_facts(struct conversion *conversion)
{
    (void)conversion;
}
