/* The time that some intervals cover, in whatever order they come. Memory is bounded by forgetting
 * the oldest ones. Starts zeroed. */
#ifndef FURROW_CUDA_COVER_H
#define FURROW_CUDA_COVER_H

#include <stddef.h>
#include <stdint.h>

#define COVER_SPANS (1U << 17)

struct cover {
    size_t count, settled; /* the settled spans come first: in order, and apart */
    uint64_t total;        /* of the settled and the forgotten spans */
    uint64_t forgotten_until;
    struct span {
        uint64_t start, end;
    } spans[COVER_SPANS];
};

/* False if it reaches back into what is forgotten. That part of it is left out. */
bool cover_add(struct cover *cover, uint64_t start, uint64_t end);

uint64_t cover_total(struct cover *cover);

#endif
