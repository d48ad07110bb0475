#include "requests.h"

#include "map.h"

#include <stdlib.h>

static struct map oldest_by_handle;
static struct request *spare; /* linked by `newer` */
static uint64_t attached_count, active_count;
static uint32_t last_id;

uint32_t next_id(void)
{
    last_id += 1 + (last_id == UINT32_MAX);
    return last_id;
}

struct request *request_new(uint8_t kind)
{
    struct request *request = spare;
    if (LIKELY(request))
        spare = request->newer;
    else
        request = malloc(sizeof *request);
    if (UNLIKELY(!request)) {
        count_loss();
        return NULL;
    }
    request->kind = kind;
    request->is_persistent = request->is_active = false;
    request->may_be_cancelled = request->lacks_status = false;
    return request;
}

static void set_active(struct request *request, bool is_active)
{
    active_count += is_active - request->is_active;
    request->is_active = is_active;
}

void request_delete(struct request *request)
{
    if (UNLIKELY(request->is_active)) {
        count_loss();
        set_active(request, false);
    }
    request->newer = spare;
    spare = request;
}

bool requests_are_active(void)
{
    return active_count;
}

void request_start(struct call *call, struct request *request)
{
    set_active(request, true);
    request->may_be_cancelled = false;
    if (request->kind & RECEIVES) {
        request->receive.id = next_id();
        RECORD(call, RECORD_RECEIVE_POSTED, &request->receive.id);
    }
    if (request->kind & SENDS) {
        request->send.id = next_id();
        record_message(call, RECORD_SEND_POSTED, &request->send);
        furrow_wrapper_tally(request->receiver, request->send.bytes);
    }
    if (request->kind & IS_COLLECTIVE) {
        request->operation.id = next_id();
        RECORD(call, RECORD_COLLECTIVE_POSTED, &request->operation.id);
        tally_bytes(request->operation.sent + request->operation.received);
    }
}

void record_receive(struct call *call, enum mpi_record type, struct record_message message,
                    const MPI_Status *status)
{
    message.peer = status->MPI_SOURCE;
    message.tag = status->MPI_TAG;
    message.bytes = status_bytes(status);
    record_message(call, type, &message);
    tally_bytes(message.bytes);
}

static void finish_as_asked(struct call *call, const struct record_message *asked)
{
    if ((int)asked->peer == MPI_ANY_SOURCE || (int)asked->tag == MPI_ANY_TAG) {
        count_loss();
        return;
    }
    record_message(call, RECORD_RECEIVE_DONE, asked);
    tally_bytes(asked->bytes);
}

static void finish_cancelled(struct call *call, const struct request *request)
{
    if (request->kind & SENDS)
        RECORD(call, RECORD_CANCELLED, &request->send.id);
    if (request->kind & RECEIVES)
        RECORD(call, RECORD_CANCELLED, &request->receive.id);
    if (request->kind & IS_TRANSFER)
        RECORD(call, RECORD_TRANSFER_CANCELLED, &request->operation);
}

static void finish_operation(struct call *call, struct request *request, const MPI_Status *status)
{
    if (request->kind == IS_TRANSFER) {
        request->operation.sent = status_bytes(status);
        RECORD(call, RECORD_TRANSFER_DONE, &request->operation);
    } else {
        RECORD(call, request->kind == IS_ACCESS ? RECORD_ACCESS_DONE : RECORD_COLLECTIVE_DONE,
               &request->operation);
    }
}

void request_finish(struct call *call, struct request *request, const MPI_Status *status)
{
    int is_cancelled = 0;
    set_active(request, false);
    if (UNLIKELY(request->may_be_cancelled))
        PMPI(Test_cancelled)(status, &is_cancelled);
    if (UNLIKELY(is_cancelled)) {
        finish_cancelled(call, request);
        return;
    }
    if (request->kind & SENDS)
        RECORD(call, RECORD_SEND_DONE, &request->send.id);
    if (UNLIKELY(request->lacks_status))
        finish_as_asked(call, &request->receive);
    else if (request->kind & RECEIVES)
        record_receive(call, RECORD_RECEIVE_DONE, request->receive, status);
    if (request->kind > (SENDS | RECEIVES))
        finish_operation(call, request, status);
}

void request_remove(struct request *request)
{
    if (LIKELY(request->newer == request)) {
        map_take(&oldest_by_handle, request->handle);
    } else {
        request->older->newer = request->newer;
        request->newer->older = request->older;
        struct map_slot *slot = map_slot(&oldest_by_handle, request->handle);
        if (slot->value == request)
            slot->value = request->newer;
    }
    request_delete(request);
}

/* MPI gives one handle to many only if they were complete at once, and have no status to tell. */
static bool needs_own_handle(const struct request *request)
{
    return request->kind & RECEIVES || request->is_persistent;
}

void request_attach(const struct call *call, struct request *request)
{
    request->handle = KEY(request_at(call, ARG_REQUEST, 0));
    request->serial = ++attached_count;
    struct request *oldest = map_get(&oldest_by_handle, request->handle);
    /* Those ended unseen, as in a call that failed. With threads they may be ending just now. */
    while (oldest && !is_threaded && (needs_own_handle(request) || needs_own_handle(oldest))) {
        request_remove(oldest);
        oldest = map_get(&oldest_by_handle, request->handle);
    }
    request->newer = oldest ? oldest : request;
    request->older = oldest ? oldest->older : request;
    request->older->newer = request->newer->older = request;
    if (!oldest && !map_put(&oldest_by_handle, request->handle, request))
        request_delete(request);
}

uint64_t requests_serial(void)
{
    return attached_count;
}

/* Another thread may have been given the handle since MPI freed it, or may not yet have removed
 * the request that had it before. The call's own is the newest that is older than the call. */
struct request *request_find(uint64_t handle, uint64_t serial)
{
    struct request *oldest = map_get(&oldest_by_handle, handle);
    if (LIKELY(!is_threaded) || !oldest)
        return oldest;
    struct request *request = oldest->older;
    while (request != oldest && request->serial > serial)
        request = request->older;
    return request->serial <= serial ? request : NULL;
}

void record_collective(struct call *call, const struct record_operation *collective)
{
    if (!has(call, ARG_REQUEST)) {
        RECORD(call, RECORD_COLLECTIVE, collective);
        tally_bytes(collective->sent + collective->received);
        return;
    }
    struct request *request = request_new(IS_COLLECTIVE);
    if (!request)
        return;
    request->operation = *collective;
    request->is_persistent = call->function->variant & PERSISTENT;
    if (!request->is_persistent)
        request_start(call, request);
    request_attach(call, request);
}

void await_operation(const struct call *call, uint8_t kind, const struct record_operation *it)
{
    struct request *request = request_new(kind);
    if (request) {
        request->operation = *it;
        set_active(request, true);
        request_attach(call, request);
    }
}
