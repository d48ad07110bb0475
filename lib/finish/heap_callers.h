/* From the return addresses of an allocation to the profile's frames. Those of the C and C++
 * libraries, of other runtimes and of Furrow are left out: users cannot change them. */
#ifndef FURROW_FINISH_HEAP_CALLERS_H
#define FURROW_FINISH_HEAP_CALLERS_H

#include "finish/conversion.h"
#include "journal/heap.h"

/* Starts zeroed but for the conversion. */
struct caller_namer {
    const struct conversion *conversion;
    struct keys names, frames, modules, places;
    struct symbols **symbols;  /* by module; may be NULL */
    struct named_place *named; /* by place */
    struct named_call *calls;
    uint32_t module_count, place_count, call_count;
};

/* NULL unless the definition is that fact, and at least that large. */
const void *heap_fact(const struct journal_definition *definition, enum heap_fact fact,
                      size_t size);

/* Sets the use's frame, via and is_cut, from a HEAP_FACT_CALLERS with at least one frame. */
void name_callers(struct caller_namer *namer, const struct journal_definition *definition,
                  bool only_site, struct heap_use *use);

void caller_namer_free(struct caller_namer *namer);

#endif
