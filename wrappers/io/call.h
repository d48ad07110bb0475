/* One call of a wrapped function. Everything here keeps errno. */
#ifndef FURROW_WRAPPERS_IO_CALL_H
#define FURROW_WRAPPERS_IO_CALL_H

#include "callers.h"
#include "descriptors.h"

#include <sys/types.h>

struct io_call {
    struct function *function;
    const void *caller;
    uint64_t start; /* 0 unless it has been entered, and not left */
    uint32_t file, handle;
    bool is_frequent; /* a stream's transfers and flushes are too many and too short to look for
                         their place in the program */
};

/* Declares `call`, which is also left if the thread is cancelled. */
#define CALL_OF(symbol)                                         \
    struct io_call call __attribute__((cleanup(call_drop))) = { \
        .function = &function_##symbol, .caller = __builtin_return_address(0)}

INLINE void call_drop(struct io_call *call)
{
    if (UNLIKELY(call->start))
        furrow_wrapper_leave(call->function->region, furrow_wrapper_now());
}

/* At `ticks`, or for 0 now. */
INLINE bool call_enter(struct io_call *call, uint64_t ticks)
{
    furrow_handle region = region_of(call->function);
    const void *caller = call->is_frequent ? call->caller : caller_in_program(call->caller);
    call->start = LIKELY(region) ? furrow_wrapper_io_enter(region, caller, ticks) : 0;
    return call->start;
}

/* Enters it if there is a descriptor, which may then be closed at any time. */
INLINE bool call_enter_on(struct io_call *call, struct descriptor *it, enum io_paradigm paradigm,
                          uint64_t ticks)
{
    if (!it || !call_enter(call, ticks))
        return false;
    call->file = it->file;
    call->handle = handle_of(it, paradigm);
    return true;
}

/* For a call that moves no data. NULL, and it is not entered, unless the descriptor is followed. */
struct descriptor *call_begin(struct io_call *call, int number, enum io_paradigm paradigm);

/* For a call that names a file. It is entered only if that file is to be followed. */
enum io_caller call_begin_by_name(struct io_call *call);

/* Forgets the descriptor beforehand: once it is closed, another thread may be given its number. */
void call_begin_closing(struct io_call *call, int number);

/* These end a call that was entered, and ignore any other. */
void call_end(struct io_call *call, enum io_operation operation);
void call_end_seek(struct io_call *call, bool has_moved, struct record_seek seek);

INLINE void call_end_transfer(struct io_call *call, enum io_operation operation, uint64_t asked,
                              uint64_t moved)
{
    if (UNLIKELY(!call->start || call->handle == NO_HANDLE))
        return;
    furrow_wrapper_io_leave(call->function->region, call->start,
                            &(struct io_deed){call->file, operation, moved},
                            &(struct record_transfer){call->handle, asked, moved});
    call->start = 0;
}

/* Ends a call by name that has made a descriptor for call->file, or has failed to with -1. */
struct descriptor *call_end_opening(struct io_call *call, enum io_caller caller, int number,
                                    enum io_paradigm paradigm, uint32_t flags);

/* The failed calls by name share a file: a search along a path would make a row of each guess. */
uint32_t file_of_failures(void);

#endif
