/* Operations that begin in one call and end in another. */
#ifndef FURROW_MPI_REQUESTS_H
#define FURROW_MPI_REQUESTS_H

#include "arguments.h"

/* With SENDS and RECEIVES, which MPI_Isendrecv has both. */
enum { IS_COLLECTIVE = 1 << 2, IS_ACCESS = 1 << 3, IS_TRANSFER = 1 << 4 };

struct request {
    struct request *older, *newer; /* a ring of those that share a handle */
    uint64_t handle, serial;
    uint8_t kind;
    bool is_persistent, is_active, may_be_cancelled;
    bool lacks_status; /* `receive` holds what was asked for instead */
    uint32_t receiver; /* in the world */
    union {
        struct {
            struct record_message send, receive;
        };
        struct record_operation operation;
    };
};

/* What ties a record to a later one. Never 0. */
uint32_t next_id(void);

/* NULL, and counted as a loss, if memory is short. */
struct request *request_new(uint8_t kind);
void request_delete(struct request *request);

/* Records that it begins. */
void request_start(struct call *call, struct request *request);

/* Files it under the handle that the call has returned. */
void request_attach(const struct call *call, struct request *request);

/* Records that it has ended. */
void request_finish(struct call *call, struct request *request, const MPI_Status *status);

/* A handle may stand for several. `serial` is requests_serial() from before the call to MPI. */
struct request *request_find(uint64_t handle, uint64_t serial);
uint64_t requests_serial(void);

/* For one that was attached: deletes it too. If it is still active, its end is lost. */
void request_remove(struct request *request);

bool requests_are_active(void);

void record_receive(struct call *call, enum mpi_record type, struct record_message message,
                    const MPI_Status *status);

/* Blocking, nonblocking or persistent, as the call is. */
void record_collective(struct call *call, const struct record_operation *collective);

/* For an access or a transfer whose start is recorded: its end will be, too. */
void await_operation(const struct call *call, uint8_t kind, const struct record_operation *it);

#endif
