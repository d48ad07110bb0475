#include "report/dump_labels.h"

#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

void labels_init(struct labels *labels, const struct trace *trace,
                 const struct dump_options *options)
{
    *labels = (struct labels){.trace = trace, .options = options};
    for (enum definition_kind kind = 0; kind < DEF_KIND_COUNT; kind++)
        labels->by_index[kind] =
            allocate(trace->definitions[kind].count, sizeof **labels->by_index);
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        labels->kind_matches[kind] =
            selection_has_name(&options->selection, event_types[kind].name);
}

static void free_label(struct label *label)
{
    if (label)
        free(label->text);
    free(label);
}

void labels_free(struct labels *labels)
{
    for (enum definition_kind kind = 0; kind < DEF_KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < labels->trace->definitions[kind].count; i++)
            free_label(labels->by_index[kind][i]);
        free((void *)labels->by_index[kind]);
    }
}

static struct label *fill(const struct labels *labels, struct label *label, const char *name)
{
    free(label->text);
    label->text =
        text_escape(name, labels->options->format == DUMP_JSON ? TEXT_JSON : TEXT_TERMINAL);
    label->length = strlen(label->text);
    label->matches = selection_has_name(&labels->options->selection, name);
    return label;
}

const struct label *labels_find(const struct labels *labels, enum definition_kind kind, uint64_t id,
                                struct label *spare)
{
    const struct definition *definition = trace_find(labels->trace, kind, id);
    if (!definition) {
        char name[64];
        snprintf(name, sizeof name, id == UINT32_MAX ? "(undefined)" : "(undefined %" PRIu64 ")",
                 id);
        return fill(labels, spare, name);
    }
    _Atomic(struct label *) *place =
        &labels->by_index[kind][definition - labels->trace->definitions[kind].items];
    struct label *known = *place;
    if (known)
        return known;
    struct label *made = fill(labels, allocate(1, sizeof *made), definition->name);
    if (!atomic_compare_exchange_strong(place, &known, made))
        free_label(made);
    return *place;
}
