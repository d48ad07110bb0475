/* Generated filters have a rule for each function, so trying every rule on every name would be
 * quadratic. Rules are hashed by their stem, the text before the first wildcard, and a name tries
 * only those whose stem is one of its own prefixes. */
#include "filter/rules.h"

#include "base/hash.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

struct rule {
    char *pattern; /* without its backslashes if `exact` */
    uint64_t stem_hash;
    uint32_t earlier; /* in the same bucket: its index plus one */
    struct verdict verdict;
    bool exact;
};

static uint64_t hash_letter(uint64_t hash, char letter)
{
    return hash_mix(hash, (unsigned char)letter);
}

static const char *skip_escape(const char *at)
{
    return at + (at[0] == '\\' && at[1]);
}

static void find_stem(struct rule *rule)
{
    const char *next = rule->pattern;
    for (rule->stem_hash = HASH_MULTIPLIER; !strchr("*?[", *next); next++) {
        next = skip_escape(next);
        rule->stem_hash = hash_letter(rule->stem_hash, *next);
    }
    rule->exact = !*next;
}

static void drop_escapes(char *pattern)
{
    for (const char *next = pattern; *next; next++) {
        next = skip_escape(next);
        *pattern++ = *next;
    }
    *pattern = '\0';
}

static uint32_t *bucket_of(const struct rules *rules, uint64_t stem_hash)
{
    return &rules->buckets[stem_hash & (rules->capacity - 1)];
}

static void link_rule(struct rules *rules, uint32_t index)
{
    uint32_t *bucket = bucket_of(rules, rules->list[index].stem_hash);
    rules->list[index].earlier = *bucket;
    *bucket = index + 1;
}

static bool grow(struct rules *rules)
{
    uint32_t capacity = rules->capacity ? 2 * rules->capacity : 16;
    uint32_t *buckets = calloc(capacity, sizeof *buckets);
    struct rule *list = buckets ? realloc(rules->list, capacity * sizeof *list) : NULL;
    if (!list) {
        free(buckets);
        return false;
    }
    free(rules->buckets);
    rules->buckets = buckets;
    rules->list = list;
    rules->capacity = capacity;
    for (uint32_t i = 0; i < rules->count; i++)
        link_rule(rules, i);
    return true;
}

bool rules_add(struct rules *rules, const char *pattern, size_t length, struct verdict verdict)
{
    if (rules->count == rules->capacity && !grow(rules))
        return false;
    struct rule *rule = &rules->list[rules->count];
    *rule = (struct rule){.pattern = strndup(pattern, length), .verdict = verdict};
    if (!rule->pattern)
        return false;
    find_stem(rule);
    if (rule->exact)
        drop_escapes(rule->pattern);
    link_rule(rules, rules->count++);
    return true;
}

struct subject {
    const char *text;
    size_t length;
    bool takes_wildcards;
};

static bool matches(const struct rule *rule, const struct subject *subject)
{
    if (!rule->exact)
        return subject->takes_wildcards && fnmatch(rule->pattern, subject->text, 0) == 0;
    return strncmp(rule->pattern, subject->text, subject->length) == 0 &&
           !rule->pattern[subject->length];
}

static void try_stem(const struct rules *rules, uint64_t stem_hash, const struct subject *subject,
                     struct verdict *verdict)
{
    for (uint32_t next = *bucket_of(rules, stem_hash); next;) {
        const struct rule *rule = &rules->list[next - 1];
        if (rule->verdict.rank <= verdict->rank)
            return;
        if (rule->stem_hash == stem_hash && matches(rule, subject))
            *verdict = rule->verdict;
        next = rule->earlier;
    }
}

static void try_prefixes(const struct rules *rules, struct subject subject, struct verdict *verdict)
{
    if (!rules->count)
        return;
    uint64_t hash = HASH_MULTIPLIER;
    for (size_t i = 0; i < subject.length; hash = hash_letter(hash, subject.text[i++]))
        if (subject.takes_wildcards)
            try_stem(rules, hash, &subject, verdict);
    try_stem(rules, hash, &subject, verdict);
}

void rules_match(const struct rules *rules, const char *text, struct verdict *verdict)
{
    try_prefixes(rules, (struct subject){text, strlen(text), true}, verdict);
}

void rules_match_exactly(const struct rules *rules, const char *text, size_t length,
                         struct verdict *verdict)
{
    try_prefixes(rules, (struct subject){text, length, false}, verdict);
}

void rules_free(struct rules *rules)
{
    for (uint32_t i = 0; i < rules->count; i++)
        free(rules->list[i].pattern);
    free(rules->list);
    free(rules->buckets);
    *rules = (struct rules){};
}
