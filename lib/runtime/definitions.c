#include "runtime/definitions.h"

#include "base/hash.h"
#include "journal/threads.h"
#include "runtime/process.h"
#include "runtime/system.h"

#define ARENA_BYTES (64U << 10)

/* Readers take no lock, and another thread may fork at any moment, so an outgrown table is left
 * in place and every change is published last. */
struct table {
    size_t capacity;
    struct definition **by_id;
    struct definition *by_hash[]; /* twice the capacity */
};

static struct table *table;
static uint32_t count;

void *take_forever(size_t size)
{
    static char *arena;
    static size_t left;
    size = padded_to_8(size);
    if (size > ARENA_BYTES / 4)
        return pages_take(size);
    if (size > left) {
        left = 0;
        char *fresh = pages_take(ARENA_BYTES);
        if (!fresh)
            return NULL;
        PUBLISH(arena, fresh);
        PUBLISH(left, ARENA_BYTES);
    }
    left -= size;
    return arena + left;
}

static struct definition **place_in(struct table *in, uint64_t hash, enum definition_kind kind,
                                    const void *content, size_t size)
{
    for (size_t i = hash;; i++) {
        struct definition **place = &in->by_hash[i & (2 * in->capacity - 1)];
        const struct definition *found = OBSERVE(*place);
        if (!found || (found->hash == hash && definition_is(found, kind, content, size)))
            return place;
    }
}

static void insert(struct table *in, struct definition *definition)
{
    PUBLISH(*place_in(in, definition->hash, definition->head.kind, definition->content,
                      definition->head.size),
            definition);
}

static bool grow_table(void)
{
    size_t capacity = table ? 2 * table->capacity : 128;
    struct table *larger = capacity <= EVENT_REGION_LIMIT
                               ? take_forever(sizeof *larger + 3 * capacity * sizeof(void *))
                               : NULL;
    if (!larger)
        return false;
    larger->capacity = capacity;
    larger->by_id = larger->by_hash + 2 * capacity;
    for (uint32_t id = 0; table && id < count; id++)
        insert(larger, larger->by_id[id] = table->by_id[id]);
    PUBLISH(table, larger);
    return true;
}

static bool journal(const struct definition *definition)
{
    struct journal_header *header = process.header;
    struct extent *list = &process.live.definitions;
    size_t used = header->definitions_size;
    size_t size = sizeof definition->head + padded_to_8(definition->head.size);
    if (used + size > list->size &&
        !live_grow(list, used, used + size, &header->definitions_offset))
        return false;
    memcpy((char *)list->address + used, &definition->head, size);
    PUBLISH(header->definitions_size, used + size);
    process.definitions_journaled++;
    return true;
}

void definitions_journal_all(void)
{
    while (process.definitions_journaled < count &&
           journal(table->by_id[process.definitions_journaled]))
        continue;
}

/* The DEFINITION_WRAPPED behind it, or else itself. */
static const struct definition *wrapped_by(const struct definition *definition)
{
    if (definition->head.kind == DEFINITION_FORK)
        definition = definition_numbered(
            (uint32_t)((const struct journal_fork *)definition->content)->construct);
    if (definition->head.kind == DEFINITION_SITE || definition->head.kind == DEFINITION_CONSTRUCT)
        return definition_numbered(
            (uint32_t)((const struct journal_site *)definition->content)->wrapped);
    return definition;
}

struct definition *define_with_lock_held(enum definition_kind kind, const void *content,
                                         size_t size)
{
    uint64_t hash = hash_bytes(content, size);
    if ((!table || count == table->capacity) && !grow_table())
        return NULL;
    struct definition *definition = *place_in(table, hash, kind, content, size);
    if (definition)
        return definition;
    definition = take_forever(sizeof *definition + size + 1);
    if (!definition)
        return NULL;
    *definition = (struct definition){.hash = hash, .id = count, .head = {kind, (uint32_t)size}};
    memcpy(definition->content, content, size);
    if (wrapped_by(definition)->head.kind == DEFINITION_WRAPPED)
        definition->role = ((const struct journal_wrapped *)wrapped_by(definition)->content)->role;
    definitions_journal_all();
    if (process.definitions_journaled < count || !journal(definition))
        return NULL;
    table->by_id[count] = definition;
    PUBLISH(count, count + 1);
    insert(table, definition);
    return definition;
}

__attribute__((noinline)) static struct definition *add_with_lock(enum definition_kind kind,
                                                                  const void *content, size_t size)
{
    if (!process_is_recording())
        return NULL;
    struct shield shield;
    shield_raise(&shield);
    pthread_mutex_lock(&process.lock);
    struct definition *definition = define_with_lock_held(kind, content, size);
    pthread_mutex_unlock(&process.lock);
    shield_lower(&shield);
    return definition;
}

struct definition *definition_find(enum definition_kind kind, const void *content, size_t size)
{
    uint64_t hash = hash_bytes(content, size);
    struct table *current = OBSERVE(table);
    struct definition *found =
        current ? OBSERVE(*place_in(current, hash, kind, content, size)) : NULL;
    /* The place may have been empty a moment ago, and taken by another definition since. */
    return found && found->hash == hash && found->head.kind == kind ? found : NULL;
}

struct definition *define(enum definition_kind kind, const void *content, size_t size)
{
    struct definition *found = definition_find(kind, content, size);
    return LIKELY(found) ? found : add_with_lock(kind, content, size);
}

uint32_t definition_count(void)
{
    return OBSERVE(count);
}

struct definition *definition_numbered(uint32_t id)
{
    return OBSERVE(table)->by_id[id];
}

const char *definition_name(const struct definition *definition)
{
    definition = wrapped_by(definition);
    return definition->content + (definition->head.kind == DEFINITION_WRAPPED
                                      ? offsetof(struct journal_wrapped, name)
                                      : 0);
}
