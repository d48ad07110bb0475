/* Modules, functions, regions and counters, each stored once and numbered in order of arrival.
 * They last until the process ends, and a forked child inherits them. */
#ifndef FURROW_RUNTIME_DEFINITIONS_H
#define FURROW_RUNTIME_DEFINITIONS_H

#include "base/hash.h"
#include "journal/format.h"

/* From STATE_PROBED on, a function's calls are not recorded. */
enum definition_state { STATE_NEW, STATE_RECORDED, STATE_PROBED, STATE_MUTED, STATE_EXCLUDED };

struct definition {
    uint8_t state;
    bool is_protected; /* from muting, as it holds regions */
    uint8_t long_calls;
    uint8_t role; /* of what a wrapper has defined; else ROLE_FUNCTION */
    uint32_t probed_calls, revivals;
    uint64_t long_ns;
    struct site *sites;        /* of its hooks, that have ever been removed */
    const char *resolved_name; /* of a function, once furrow_get_stack() has needed it */
    uint64_t hash;
    uint32_t id;
    alignas(8) struct journal_definition head;
    char content[]; /* followed by a NUL */
};

/* Not by memcmp(): ThreadSanitizer would see that, but not the atomics that order it, and so
 * report a race in a program that has none. */
static inline bool definition_is(const struct definition *definition, enum definition_kind kind,
                                 const void *content, size_t size)
{
    const unsigned char *own = (const unsigned char *)definition->content;
    if (definition->head.kind != kind || definition->head.size != size)
        return false;
    for (size_t end = sizeof(uint64_t); end < size; end += sizeof(uint64_t))
        if (last_word(own, end) != last_word(content, end))
            return false;
    return last_word(own, size) == last_word(content, size);
}

/* Takes no lock if the definition exists. NULL if there is no room for it. */
struct definition *define(enum definition_kind kind, const void *content, size_t size);

struct definition *definition_find(enum definition_kind kind, const void *content, size_t size);

/* Call these two with process.lock held. */
struct definition *define_with_lock_held(enum definition_kind kind, const void *content,
                                         size_t size);
void definitions_journal_all(void);

uint32_t definition_count(void);
struct definition *definition_numbered(uint32_t id);

/* Of anything but a function. */
const char *definition_name(const struct definition *definition);

/* Memory that is never given back. Call with process.lock held. */
void *take_forever(size_t size);

#endif
