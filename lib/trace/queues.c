#include "trace/queues.h"

#include "base/hash.h"
#include "base/memory.h"

#include <stdlib.h>

struct queue_item {
    struct queue_item *next;
    /* These three hold in the first item of a queue. */
    struct queue_item *last, *next_queue;
    struct queue_key key;
    uint64_t content[];
};

static struct queue_item **link_to(const struct queues *queues, struct queue_key key)
{
    uint64_t hash = hash_mix(hash_mix(HASH_MULTIPLIER, key.high), key.low);
    struct queue_item **link = &queues->buckets[hash & (queues->bucket_count - 1)];
    while (*link && ((*link)->key.high != key.high || (*link)->key.low != key.low))
        link = &(*link)->next_queue;
    return link;
}

static void grow(struct queues *queues)
{
    struct queues old = *queues;
    queues->bucket_count = old.bucket_count ? 2 * old.bucket_count : 16;
    queues->buckets = allocate(queues->bucket_count, sizeof *queues->buckets);
    for (size_t i = 0; i < old.bucket_count; i++)
        for (struct queue_item *first = old.buckets[i], *next; first; first = next) {
            next = first->next_queue;
            first->next_queue = NULL;
            *link_to(queues, first->key) = first;
        }
    free(old.buckets);
}

void *queues_push(struct queues *queues, struct queue_key key, size_t size)
{
    if (queues->key_count >= queues->bucket_count)
        grow(queues);
    struct queue_item *item = must(malloc(sizeof *item + size)), **link = link_to(queues, key);
    *item = (struct queue_item){.key = key};
    if (*link) {
        (*link)->last->next = item;
    } else {
        *link = item;
        queues->key_count++;
    }
    (*link)->last = item;
    return item->content;
}

void *queues_first(const struct queues *queues, struct queue_key key)
{
    struct queue_item *first = queues->key_count ? *link_to(queues, key) : NULL;
    return first ? first->content : NULL;
}

static void pop_at(struct queues *queues, struct queue_item **link)
{
    struct queue_item *first = *link;
    if (first->next) {
        first->next->last = first->last;
        first->next->next_queue = first->next_queue;
        *link = first->next;
    } else {
        *link = first->next_queue;
        queues->key_count--;
    }
    free(first);
}

void queues_pop(struct queues *queues, struct queue_key key)
{
    struct queue_item **link = link_to(queues, key);
    if (*link)
        pop_at(queues, link);
}

void queues_drain(struct queues *queues, void (*take)(void *data, void *item), void *data)
{
    for (size_t i = 0; i < queues->bucket_count; i++)
        while (queues->buckets[i]) {
            take(data, queues->buckets[i]->content);
            pop_at(queues, &queues->buckets[i]);
        }
    free(queues->buckets);
    *queues = (struct queues){};
}
