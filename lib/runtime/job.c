/* The part of wrapper.h that concerns all ranks of a job. */
#include "runtime/wrapper.h"

#include "base/hash.h"
#include "runtime/definitions.h"
#include "runtime/directory.h"
#include "runtime/helper.h"
#include "runtime/identity.h"
#include "runtime/monitor.h"
#include "runtime/process.h"
#include "runtime/system.h"

void furrow_wrapper_describe_job(struct furrow_job *job)
{
    *job = (struct furrow_job){};
    if (process_is_recording()) {
        job->key = directory_run_key();
        memcpy(job->directory, result_directory, sizeof job->directory);
    }
}

bool furrow_wrapper_join_job(const struct furrow_job *job, uint32_t rank, uint32_t ranks)
{
    if (!process_is_recording())
        return false;
    process.has_mpi_wrappers = true;
    const struct journal_identity *identity = &process.header->identity;
    bool is_that_rank = identity->number == rank && identity->ranks == ranks;
    if (!job->directory[0] || (job->key == directory_run_key() && is_that_rank))
        return is_that_rank;
    struct shield shield;
    shield_raise(&shield);
    pthread_mutex_lock(&process.lock);
    pthread_mutex_lock(&process.log.lock);
    bool has_moved = directory_move_to(job->directory, job->key, rank, ranks);
    if (!has_moved)
        say("rank %u cannot join the others in %s: %m", rank, job->directory);
    else if (identity->local_path[0])
        helper_start_mirror(rank);
    if (has_moved) {
        monitor_stop();
        monitor_start();
    }
    pthread_mutex_unlock(&process.log.lock);
    pthread_mutex_unlock(&process.lock);
    shield_lower(&shield);
    return has_moved;
}

/* A time namespace counts as a host of its own, as its clock may be set apart. */
static uint64_t clock_domain(const struct journal_identity *identity)
{
    struct stat namespace = {};
    stat("/proc/self/ns/time", &namespace);
    uint64_t host = hash_mix(hash_bytes(identity->boot_id, sizeof identity->boot_id),
                             hash_bytes(identity->host, sizeof identity->host));
    return hash_mix(host, namespace.st_ino * 2 + identity->clock_kind);
}

struct journal_tie furrow_wrapper_own_tie(uint64_t *domain)
{
    struct shield shield;
    shield_raise(&shield);
    struct journal_identity unrecorded;
    bool has_journal = OBSERVE(process.phase) == PHASE_RECORDING;
    if (!has_journal)
        identity_describe(&unrecorded);
    const struct journal_identity *identity = has_journal ? &process.header->identity : &unrecorded;
    if (domain)
        *domain = clock_domain(identity);
    struct clock_point now = clock_point_now(process.clock_kind);
    shield_lower(&shield);
    return (struct journal_tie){now.ticks, identity->start_unix_ns + (now.ns - identity->start.ns),
                                rate_between(identity->start, now), 0};
}

/* Defines here what another rank has defined. `ids` holds the new ids of its earlier ones. */
static uint32_t adopt(struct journal_definition *definition, const uint32_t *ids)
{
    struct journal_site *site = (struct journal_site *)(definition + 1);
    if (!definition_is_shared(definition->kind))
        return 0;
    bool is_site = definition->kind == DEFINITION_SITE || definition->kind == DEFINITION_CONSTRUCT;
    if ((is_site || definition->kind == DEFINITION_FUNCTION) && site->caller.module != NO_MODULE)
        site->caller.module = ids[site->caller.module];
    if (is_site)
        site->wrapped = ids[site->wrapped];
    return furrow_wrapper_define(definition->kind, definition + 1, definition->size);
}

static void receive_definitions(const struct furrow_exchange *exchange, uint32_t from)
{
    size_t size = exchange->next_size(from);
    /* Behind the list there is room for an id for each of its definitions. */
    char *list = size && process_is_recording() ? pages_take(2 * size) : NULL;
    exchange->receive(from, list, size);
    uint32_t count = 0;
    for (size_t at = 0; list && at < size; count++) {
        struct journal_definition *definition = (struct journal_definition *)(list + at);
        uint32_t *ids = (uint32_t *)(list + size);
        ids[count] = adopt(definition, ids);
        if (ids[count] == WRAPPER_NO_DEFINITION)
            break;
        at += sizeof *definition + padded_to_8(definition->size);
    }
    pages_give_back(list, 2 * size);
}

static void send_definitions(const struct furrow_exchange *exchange, uint32_t to)
{
    size_t size = 0;
    void *list = NULL;
    if (process_is_recording()) {
        struct shield shield;
        shield_raise(&shield);
        pthread_mutex_lock(&process.lock);
        size = process.header->definitions_size;
        list = size <= INT32_MAX ? pages_take(size) : NULL;
        if (list)
            memcpy(list, process.live.definitions.address, size);
        pthread_mutex_unlock(&process.lock);
        shield_lower(&shield);
    }
    exchange->send(to, list, list ? size : 0);
    pages_give_back(list, size);
}

/* A binomial tree. Whatever fails here is made up for by the merge at exit. */
void furrow_wrapper_merge(const struct furrow_exchange *exchange)
{
    uint32_t step = 1;
    for (; step < exchange->ranks && !(exchange->rank & step); step *= 2)
        if (exchange->rank + step < exchange->ranks)
            receive_definitions(exchange, exchange->rank + step);
    if (exchange->rank != 0) {
        send_definitions(exchange, exchange->rank - step);
    } else if (exchange->ranks > 1 && process_is_recording()) {
        struct shield shield;
        shield_raise(&shield);
        helper_share_definitions(process.header->identity.number);
        shield_lower(&shield);
    }
}
