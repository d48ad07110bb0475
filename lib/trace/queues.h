/* First-in first-out queues by key. Unlike base/keys.h they forget: an empty queue takes no
 * memory, however many keys have come and gone. Starts zeroed. */
#ifndef FURROW_TRACE_QUEUES_H
#define FURROW_TRACE_QUEUES_H

#include <stddef.h>
#include <stdint.h>

struct queue_key {
    uint64_t high, low;
};

struct queues {
    struct queue_item **buckets;
    size_t bucket_count, key_count;
};

/* Room for an item at the end of the queue, not zeroed. It stays in place until popped. */
void *queues_push(struct queues *queues, struct queue_key key, size_t size);

/* NULL if the queue is empty. */
void *queues_first(const struct queues *queues, struct queue_key key);

void queues_pop(struct queues *queues, struct queue_key key);

/* Hands over all that is left, each queue in order, and frees everything. */
void queues_drain(struct queues *queues, void (*take)(void *data, void *item), void *data);

#endif
