#include "stream_call.h"

#include <errno.h>

THREAD_LOCAL unsigned calls_in_full;

void stream_catch_up(struct descriptor *it, const FILE *stream, enum io_operation operation)
{
    uint64_t bytes = stream_unseen(&it->buffer, stream, operation);
    it->buffer.marks[operation] = stream_pointer(stream, operation);
    if (operation == IO_READ)
        bytes = less_pushed_back(&it->buffer, bytes);
    it->buffer.unrecorded[operation] += bytes;
    if (bytes)
        furrow_wrapper_io_tally(&(struct io_deed){it->file, operation, bytes}, 0, 0);
}

void stream_settle(struct descriptor *it, const FILE *stream)
{
    for (enum io_operation operation = IO_READ; operation <= IO_WRITE; operation++) {
        stream_catch_up(it, stream, operation);
        buffer_record(it, operation);
    }
}

void stream_begin(struct stream_call *call, enum manner manner)
{
    call->descriptor = is_on ? stream_descriptor(call->stream, false) : NULL;
    if (!call->descriptor)
        return;
    bool is_entered = call_enter_on(&call->io, call->descriptor, PARADIGM_STDIO, 0);
    stream_lock(call, manner);
    if (is_entered)
        stream_settle(call->descriptor, call->stream);
}

void stream_end(struct stream_call *call)
{
    if (call->descriptor)
        stream_mark(&call->descriptor->buffer, call->stream);
    stream_unlock(call);
}

off_t stream_position(FILE *stream)
{
    int saved_errno = errno;
    off_t position = ftello(stream);
    errno = saved_errno;
    return position;
}
