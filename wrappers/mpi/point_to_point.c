/* Sends and receives: blocking, nonblocking, persistent, partitioned and matched. A send is
 * recorded before MPI sees it, so that no receive can come earlier. */
#include "communicators.h"
#include "requests.h"

/* From MPI_Message to the receive that its probe has begun. */
static struct map matched;

static uint8_t sides_of(const struct call *call)
{
    uint8_t sides = call->function->variant & (SENDS | RECEIVES);
    if (sides & SENDS && int_of(call, ARG_DESTINATION) == MPI_PROC_NULL)
        sides &= ~SENDS;
    if (sides & RECEIVES && int_of(call, ARG_SOURCE) == MPI_PROC_NULL)
        sides &= ~RECEIVES;
    return sides;
}

/* False if MPI is going to refuse it. */
ALWAYS_INLINE bool describe_send(const struct call *call, const struct communicator *communicator,
                                 struct request *request)
{
    uint32_t peer = int_of(call, ARG_DESTINATION);
    int tag = int_of(call, ARG_SEND_TAG);
    MPI_Count count = count_of(call, ARG_SEND_COUNT);
    if (UNLIKELY(peer >= communicator->peers->head.size || tag < 0 || count < 0))
        return false;
    if (UNLIKELY(has(call, ARG_PARTITIONS)))
        count *= int_of(call, ARG_PARTITIONS);
    request->receiver = world_rank(communicator->peers, peer);
    request->send = (struct record_message){communicator->id, peer, tag, 0,
                                            bytes_of(call, count, ARG_SEND_TYPE, ONE_TYPE)};
    return true;
}

static struct request *describe(struct call *call)
{
    uint8_t sides = sides_of(call);
    if (UNLIKELY(!sides))
        return NULL;
    const struct communicator *communicator = communicator_of(call);
    if (UNLIKELY(!communicator)) {
        count_loss();
        return NULL;
    }
    struct request *request = request_new(sides);
    if (UNLIKELY(!request))
        return NULL;
    request->receive.communicator = communicator->id;
    request->receive.id = 0;
    if (sides & SENDS && !describe_send(call, communicator, request)) {
        request_delete(request);
        return NULL;
    }
    return call->object = request;
}

static void failed(struct call *call)
{
    struct request *request = call->object;
    if (!request->is_active && !request->is_persistent)
        count_loss();
    request_delete(request);
}

static bool begin_blocking(struct call *call)
{
    const struct request *request = describe(call);
    if (request && request->kind & SENDS) {
        record_message(call, RECORD_SEND, &request->send);
        furrow_wrapper_tally(request->receiver, request->send.bytes);
    }
    if (request && request->kind & RECEIVES)
        want_status(call);
    return request;
}

static void end_blocking(struct call *call)
{
    struct request *request = call->object;
    if (request->kind & RECEIVES) {
        MPI_Status status = status_at(call, ARG_STATUS, 0);
        if (request->is_active)
            request_finish(call, request, &status);
        else
            record_receive(call, RECORD_RECEIVE, request->receive, &status);
    }
    request_delete(request);
}

const struct meaning meaning_blocking = {begin_blocking, end_blocking, .after_error = failed};

#ifdef MPICH
/* MPICH 4.0 leaves the status of an MPI_Isendrecv as it found it. */
static void do_without_status(const struct call *call, struct request *request)
{
    request->lacks_status = true;
    request->receive.peer = int_of(call, ARG_SOURCE);
    request->receive.tag = int_of(call, ARG_RECEIVE_TAG);
    request->receive.bytes =
        bytes_of(call, count_of(call, ARG_RECEIVE_COUNT), ARG_RECEIVE_TYPE, ONE_TYPE);
}
#endif

static bool post(struct call *call)
{
    struct request *request = describe(call);
    if (UNLIKELY(!request))
        return false;
#ifdef MPICH
    if (UNLIKELY(call->function->variant == (SENDS | RECEIVES)) && request->kind & RECEIVES)
        do_without_status(call, request);
#endif
    request->is_persistent = call->function->variant & PERSISTENT;
    if (!request->is_persistent)
        request_start(call, request);
    return true;
}

static void posted(struct call *call)
{
    request_attach(call, call->object);
}

const struct meaning meaning_nonblocking = {post, posted, .after_error = failed};

static bool has_found(const struct call *call)
{
    return !has(call, ARG_FLAG) || int_at(call, ARG_FLAG, 0);
}

static void polled(struct call *call)
{
    if (has_found(call))
        call_show(call);
}

const struct meaning meaning_poll = {.after = polled, .is_poll = true};

/* The probe takes the message out of the queue, so it has the receive's place in the order. */
static void probed(struct call *call)
{
    if (!has_found(call) || int_of(call, ARG_SOURCE) == MPI_PROC_NULL)
        return;
    const struct communicator *communicator = communicator_of(call);
    struct request *request = communicator ? request_new(RECEIVES) : NULL;
    if (!request) {
        count_loss();
        return;
    }
    request->receive.communicator = communicator->id;
    request_start(call, request);
    if (!map_put(&matched, KEY(message_at(call, ARG_MESSAGE, 0)), request))
        request_delete(request);
}

const struct meaning meaning_matching_probe = {.after = probed};
const struct meaning meaning_matching_poll = {.after = probed, .is_poll = true};

static bool take_match(struct call *call)
{
    if (!address_of(call, ARG_MESSAGE))
        return false;
    call->object = map_take(&matched, KEY(message_at(call, ARG_MESSAGE, 0)));
    if (has(call, ARG_STATUS))
        want_status(call);
    return call->object;
}

const struct meaning meaning_matched_blocking = {take_match, end_blocking, .after_error = failed};
const struct meaning meaning_matched_nonblocking = {take_match, posted, .after_error = failed};
