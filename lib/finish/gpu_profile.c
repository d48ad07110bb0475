/* From the call trees of a process's streams to its struct profile_gpu. */
#include "finish/gpu_parts.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <sys/param.h>

struct gatherer {
    const struct conversion *conversion;
    const struct journal *journal;
    struct profile_gpu *gpu;
    struct keys devices, rows, threads;
    uint32_t *host_threads; /* by index among the threads that remain: that in the journal */
};

/* NULL unless it is such a fact, and at least that large. */
static const void *fact_of(const struct journal_definition *definition, enum gpu_fact kind,
                           size_t size)
{
    const struct journal_gpu_fact *fact = definition_content(definition);
    return definition->kind == DEFINITION_GPU && definition->size >= size && fact->kind == kind
               ? fact
               : NULL;
}

static uint32_t add_name(struct profile_gpu *gpu, const char *name, size_t room)
{
    *APPEND(gpu->names, gpu->name_count) = must(strndup(name, room));
    return gpu->name_count - 1;
}

static uint32_t device_index(struct gatherer *gatherer, uint32_t number)
{
    struct profile_gpu *gpu = gatherer->gpu;
    uint32_t index = keys_add(&gatherer->devices, &number, sizeof number);
    if (index == gpu->device_count)
        *APPEND(gpu->devices, gpu->device_count) = (struct gpu_device){.number = number};
    return index;
}

static uint32_t place_of(const struct gatherer *gatherer, uint32_t thread, uint64_t node)
{
    if (thread == KEY_ABSENT)
        return PROFILE_NO_NODE;
    uint32_t index = gatherer->host_threads[thread];
    const struct journal_thread_view *view = &gatherer->journal->threads[index];
    bool is_call = node >= NODE_FIRST_CALL && node < view->about.node_count &&
                   gatherer->conversion->region_ids[view->nodes[node].region] != NO_ID;
    return is_call ? gatherer->conversion->places[index][node] : PROFILE_NO_NODE;
}

/* NULL unless the definition is a stream's work. Only a node that has calls adds a row. */
static struct gpu_work *row_of(struct gatherer *gatherer, uint32_t device, uint32_t id,
                               bool may_add)
{
    struct profile_gpu *gpu = gatherer->gpu;
    const uint32_t key[] = {device, id};
    uint32_t row = keys_find(&gatherer->rows, key, sizeof key);
    if (row != KEY_ABSENT || !may_add)
        return row == KEY_ABSENT ? NULL : &gpu->work[row];
    const struct journal_definition *definition = gatherer->journal->definitions[id];
    const struct journal_gpu_work *work = definition_content(definition);
    if (definition->kind != DEFINITION_WORK || definition->size < sizeof *work ||
        work->shape.direction >= GPU_DIRECTION_COUNT)
        return NULL;
    keys_add(&gatherer->rows, key, sizeof key);
    uint32_t thread = keys_find(&gatherer->threads, &work->work.origin.thread, sizeof(uint32_t));
    uint32_t node = place_of(gatherer, thread, work->work.origin.node);
    thread = node == PROFILE_NO_NODE ? KEY_ABSENT : thread;
    struct gpu_work *added = APPEND(gpu->work, gpu->work_count);
    *added = (struct gpu_work){
        device, gatherer->conversion->region_ids[id],        thread,
        node,   place_of(gatherer, thread, work->wait_node), .shape = work->shape};
    return added;
}

static void add_node(struct gatherer *gatherer, uint32_t device,
                     const struct journal_thread_view *stream, const struct journal_node *node)
{
    const struct journal *journal = gatherer->journal;
    const struct journal_definition *definition = journal->definitions[node->region];
    const struct journal_gpu_fact *sum = fact_of(definition, GPU_FACT_SUM, sizeof *sum);
    const struct journal_gpu_fact *idle = fact_of(definition, GPU_FACT_IDLE, sizeof *idle);
    bool is_tally = definition->kind == DEFINITION_TALLY && node->parent >= NODE_FIRST_CALL;
    /* A kill between a piece's start and its end leaves a stopwatch that says nothing. */
    bool is_whole = node->calls && !stopwatch_runs(node->ticks);
    struct gpu_work *row = idle ? row_of(gatherer, device, idle->subject, false)
                           : is_tally
                               ? row_of(gatherer, device, stream->nodes[node->parent].region, false)
                               : row_of(gatherer, device, node->region, is_whole);
    if (sum && sum->subject < GPU_SUM_COUNT) {
        gatherer->gpu->devices[device].sums[sum->subject] =
            sum->subject < GPU_SUM_PEAK_BYTES ? journal_stopwatch_ns(journal, node->ticks)
                                              : node->ticks / 2;
    } else if (row && idle) {
        row->idle_before_ns += journal_stopwatch_ns(journal, node->ticks);
    } else if (row && is_tally) {
        row->total_size += node->ticks / 2;
    } else if (row && is_whole) {
        row->calls += node->calls;
        row->total_ns += journal_stopwatch_ns(journal, node->ticks);
    }
}

static void add_stream(struct gatherer *gatherer, const struct journal_thread_view *stream)
{
    struct profile_gpu *gpu = gatherer->gpu;
    uint32_t device = device_index(gatherer, (uint32_t)stream->about.device - 1);
    uint32_t name = add_name(gpu, stream->about.name, sizeof stream->about.name);
    *APPEND(gpu->streams, gpu->stream_count) = (struct gpu_stream){.device = device, .name = name};
    for (uint32_t i = NODE_FIRST_CALL; i < stream->about.node_count; i++)
        add_node(gatherer, device, stream, &stream->nodes[i]);
}

/* Rounding, or a kill while they were being stored, may have left the sums at odds. */
static void reconcile(struct gatherer *gatherer, struct gpu_device *device)
{
    uint64_t *sums = device->sums;
    uint64_t computing = sums[GPU_SUM_COMPUTING], copying = sums[GPU_SUM_COPYING];
    sums[GPU_SUM_BUSY] = MIN(MAX(sums[GPU_SUM_BUSY], MAX(computing, copying)), computing + copying);
    sums[GPU_SUM_SPAN] = MAX(sums[GPU_SUM_SPAN], sums[GPU_SUM_BUSY]);
    if (sums[GPU_SUM_TOO_LATE])
        add_note(gatherer->conversion->process,
                 "The busy time of GPU %u is a lower bound. Records that came too late to be "
                 "counted in full: %s.",
                 device->number, format_count(NUMBER_TEXT, sums[GPU_SUM_TOO_LATE]));
}

static void read_facts(struct gatherer *gatherer, const struct journal_definition *definition)
{
    const struct journal_gpu_note *note = fact_of(definition, GPU_FACT_NOTE, sizeof *note);
    const struct journal_gpu_device *about = fact_of(definition, GPU_FACT_DEVICE, sizeof *about);
    uint32_t index =
        about ? keys_find(&gatherer->devices, &about->fact.subject, sizeof(uint32_t)) : KEY_ABSENT;
    if (note) {
        char *reason = must(strndup(note->reason, sizeof note->reason));
        add_note(gatherer->conversion->process,
                 gatherer->gpu->stream_count ? "Some GPU work is missing: %s." : GPU_ABSENCE_NOTE,
                 reason);
        free(reason);
    } else if (index != KEY_ABSENT) {
        gatherer->gpu->devices[index].limits = about->limits;
        gatherer->gpu->devices[index].name =
            add_name(gatherer->gpu, about->name, sizeof about->name);
    }
}

void convert_gpu(struct conversion *conversion)
{
    const struct journal *journal = conversion->journal;
    struct gatherer gatherer = {conversion, journal, &conversion->process->gpu,
                                .host_threads =
                                    allocate(journal->thread_count, sizeof *gatherer.host_threads)};
    for (uint32_t i = 0; i < journal->thread_count; i++) {
        const struct journal_thread *about = &journal->threads[i].about;
        if (!is_stream(about))
            gatherer.host_threads[keys_add(&gatherer.threads, &about->number, sizeof(uint32_t))] =
                i;
    }
    if (gatherer.threads.count < journal->thread_count)
        add_name(gatherer.gpu, "", 0); /* of the devices that never said theirs */
    for (uint32_t i = 0; i < journal->thread_count; i++)
        if (is_stream(&journal->threads[i].about))
            add_stream(&gatherer, &journal->threads[i]);
    for (uint32_t id = 0; id < journal->definition_count; id++)
        read_facts(&gatherer, journal->definitions[id]);
    for (uint32_t i = 0; i < gatherer.gpu->device_count; i++)
        reconcile(&gatherer, &gatherer.gpu->devices[i]);
    free(gatherer.host_threads);
    keys_free(&gatherer.devices);
    keys_free(&gatherer.rows);
    keys_free(&gatherer.threads);
}

void separate_streams(struct conversion *conversion)
{
    struct profile_process *process = conversion->process;
    struct gpu_stream *stream = process->gpu.streams;
    process->thread_count = 0;
    for (uint32_t i = 0; i < conversion->journal->thread_count; i++) {
        struct profile_thread *thread = &process->threads[i];
        if (!is_stream(&conversion->journal->threads[i].about)) {
            process->threads[process->thread_count++] = *thread;
            continue;
        }
        stream->location = thread->location;
        stream++->events = thread->events;
        free(thread->name);
        profile_free_paths(thread);
    }
}
