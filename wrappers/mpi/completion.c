/* What is done to requests: start, wait, test, cancel and free. */
#include "requests.h"

#include <stdlib.h>

static int request_count(const struct call *call)
{
    return has(call, ARG_REQUESTS) ? int_of(call, ARG_COUNT) : 1;
}

static enum argument requests_argument(const struct call *call)
{
    return has(call, ARG_REQUESTS) ? ARG_REQUESTS : ARG_REQUEST;
}

/* A missing array is for MPI to complain of. */
static bool has_requests(const struct call *call)
{
    return *word_of(call, requests_argument(call)) && request_count(call) > 0;
}

static uint64_t handle_at(const struct call *call, int index)
{
    if (UNLIKELY(call->function->variant & KEEPS_REQUESTS) && has(call, ARG_REQUEST))
        return KEY(request_of(call, ARG_REQUEST));
    return KEY(request_at(call, requests_argument(call), index));
}

static struct request *find_now(const struct call *call, int index)
{
    return has_requests(call) ? request_find(handle_at(call, index), requests_serial()) : NULL;
}

static bool start(struct call *call)
{
    for (int i = 0; i < request_count(call); i++) {
        struct request *request = find_now(call, i);
        if (request && request->is_persistent)
            request_start(call, request);
    }
    return true;
}

static void start_failed(struct call *)
{
    count_loss();
}

const struct meaning meaning_start = {start, .after_error = start_failed};

static bool cancel(struct call *call)
{
    struct request *request = find_now(call, 0);
    if (request)
        request->may_be_cancelled = true;
    return true;
}

const struct meaning meaning_cancel = {.before = cancel};

/* A freed send still goes out. What a freed receive gets, nobody is told. */
static bool free_request(struct call *call)
{
    struct request *request = find_now(call, 0);
    if (request && request->is_active && request->kind == SENDS && !request->may_be_cancelled)
        request_finish(call, request, NULL);
    if (request)
        request_remove(request);
    return true;
}

const struct meaning meaning_request_free = {.before = free_request};

/* MPI overwrites the handles of those that end. */
static bool remember_handles(struct call *call)
{
    if (!has_requests(call))
        return false;
    int count = call->count = request_count(call);
    if (UNLIKELY(count > FEW_REQUESTS)) {
        call->handles = call->heap =
            malloc(count * (sizeof *call->handles + sizeof *call->statuses));
        if (!call->heap)
            return count_loss();
        call->statuses = (MPI_Status *)(call->handles + count);
    }
    for (int i = 0; i < count; i++)
        call->handles[i] = handle_at(call, i);
    call->serial = requests_serial();
    if (!has(call, ARG_STATUSES))
        want_status(call);
    else if (address_of(call, ARG_STATUSES) == sentinels[call->binding].no_statuses)
        *word_of(call, ARG_STATUSES) = (word)call->statuses;
    return true;
}

/* MPICH's mpi_f08 counts from 0 in some versions, so the function is tried on one request. */
__attribute__((noinline)) static int try_first_index(const struct entry *entry)
{
    int is_initialized = 0;
    MPI_Request request;
    PMPI(Initialized)(&is_initialized);
    if (!is_initialized ||
        PMPI(Irecv)(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_SELF, &request) != MPI_SUCCESS)
        return 1;
    MPI_Fint count = 1, index = 1, handle = CONVERTER(Request_c2f)(request);
    MPI_Status unused[MANY_WORDS];
    word words[MANY_WORDS];
    for (int i = 0; i < MANY_WORDS; i++)
        words[i] = (word)&unused[i];
    const uint8_t *places = entry->function->places;
    words[places[ARG_COUNT] - 1] = (word)&count;
    words[places[ARG_REQUESTS] - 1] = (word)&handle;
    words[places[ARG_INDICES] - 1] = (word)&index;
    call_real(entry, words);
    return index != 0;
}

static int first_index(const struct call *call)
{
    struct entry_state *state = call->entry->state;
    if (call->binding < BINDING_F08)
        return call->binding == BINDING_FORTRAN;
    if (!state->has_first_index)
        state->first_index = try_first_index(call->entry);
    state->has_first_index = true;
    return state->first_index;
}

static void end_request(struct call *call, int index, const MPI_Status *status)
{
    struct request *request = request_find(call->handles[index], call->serial);
    if (!request)
        return;
    /* Each status has an error of its own only if the call has failed. */
    bool has_failed = UNLIKELY(call->error) && status->MPI_ERROR != MPI_SUCCESS;
    if (has_failed && status->MPI_ERROR == MPI_ERR_PENDING)
        return;
    if (request->is_active && !has_failed)
        request_finish(call, request, status);
    if (!request->is_persistent && !(call->function->variant & KEEPS_REQUESTS))
        request_remove(request);
}

static void end_requests(struct call *call)
{
    bool has_indices = has(call, ARG_INDICES);
    int count = has(call, ARG_DONE_COUNT) ? int_at(call, ARG_DONE_COUNT, 0)
                : has_indices             ? 1
                                          : call->count;
    enum argument statuses = has(call, ARG_STATUSES) ? ARG_STATUSES : ARG_STATUS;
    /* MPI_UNDEFINED, as a count or an index, is negative: no request was active. */
    for (int i = 0; i < count; i++) {
        int index = has_indices ? int_at(call, ARG_INDICES, i) - first_index(call) : i;
        if (index >= 0 && index < call->count) {
            MPI_Status status = status_at(call, statuses, i);
            end_request(call, index, &status);
        }
    }
}

static void completed(struct call *call)
{
    if (!has(call, ARG_FLAG) || int_at(call, ARG_FLAG, 0))
        end_requests(call);
}

/* After an error, the Fortran bindings may hand back neither statuses nor handles. */
static void completed_with_error(struct call *call)
{
    count_loss();
    if (call->binding != BINDING_C)
        return;
    int class = MPI_ERR_UNKNOWN;
    PMPI(Error_class)(call->error, &class);
    if (class == MPI_ERR_IN_STATUS && has(call, ARG_STATUSES)) {
        end_requests(call);
        return;
    }
    for (int i = 0; i < call->count; i++) {
        struct request *request = request_find(call->handles[i], call->serial);
        if (request && handle_at(call, i) != call->handles[i])
            request_remove(request);
    }
}

const struct meaning meaning_wait = {remember_handles, completed,
                                     .after_error = completed_with_error};
const struct meaning meaning_test = {remember_handles, completed, completed_with_error,
                                     .is_poll = true};
