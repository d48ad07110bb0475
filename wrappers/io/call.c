#include "call.h"

#include "names.h"

#include <sys/param.h>
#include <unistd.h>

static_assert(SEEK_SET == FROM_START && SEEK_CUR == FROM_CURRENT && SEEK_END == FROM_END &&
                  SEEK_DATA == FROM_DATA && SEEK_HOLE == FROM_HOLE,
              "the same order");

struct descriptor *call_begin(struct io_call *call, int number, enum io_paradigm paradigm)
{
    struct descriptor *it = is_on ? descriptor_find(number, false) : NULL;
    return call_enter_on(call, it, paradigm, 0) ? it : NULL;
}

enum io_caller call_begin_by_name(struct io_call *call)
{
    enum io_caller caller = is_on ? who_calls() : CALLER_FURROW;
    if (caller > CALLER_LIBRARY)
        call_enter(call, 0);
    return caller;
}

void call_begin_closing(struct io_call *call, int number)
{
    if (!is_on || who_calls() <= CALLER_VFORK_CHILD)
        return;
    const struct descriptor *it = descriptor_entry(number);
    if (it && OBSERVE(it->state) == DESCRIPTOR_FOLLOWED && call_enter(call, 0))
        call->file = it->file;
    descriptor_forget(number);
}

void call_end(struct io_call *call, enum io_operation operation)
{
    if (!call->start)
        return;
    uint64_t end = MAX(furrow_wrapper_now(), call->start);
    if (call->file != WRAPPER_NO_DEFINITION)
        furrow_wrapper_io_tally(&(struct io_deed){call->file, operation, 0}, 1, end - call->start);
    furrow_wrapper_leave(call->function->region, end);
    call->start = 0;
}

void call_end_seek(struct io_call *call, bool has_moved, struct record_seek seek)
{
    seek.handle = call->handle;
    if (call->start && has_moved && seek.handle != NO_HANDLE && seek.whence <= FROM_HOLE)
        furrow_wrapper_record(furrow_wrapper_now(), (enum record_type)RECORD_IO_SEEK, &seek,
                              sizeof seek);
    call_end(call, IO_SEEK);
}

struct descriptor *call_end_opening(struct io_call *call, enum io_caller caller, int number,
                                    enum io_paradigm paradigm, uint32_t flags)
{
    struct descriptor *it = NULL;
    if (number < 0)
        call->file = call->start ? file_of_failures() : WRAPPER_NO_DEFINITION;
    else if (call->start)
        it = descriptor_follow(number, call->file, flags);
    else if (caller == CALLER_LIBRARY)
        descriptor_ignore(number);
    else if (caller > CALLER_VFORK_CHILD)
        descriptor_forget(number);
    if (it)
        handle_create(it, paradigm, caller == CALLER_MPI_FILE_OPEN);
    call_end(call, IO_OPEN);
    return it;
}

uint32_t file_of_failures(void)
{
    return file_named("(failed by name)", "");
}
