/* What is known about each file descriptor. A forked child starts by knowing nothing, and takes
 * what it has inherited as any process does. Everything here keeps errno, and takes no lock. */
#ifndef FURROW_WRAPPERS_IO_DESCRIPTORS_H
#define FURROW_WRAPPERS_IO_DESCRIPTORS_H

#include "functions.h"

#include <stdio.h>

#define NO_HANDLE 0 /* a handle is defined after its file */
#define DESCRIPTORS_A_PAGE 512U
#define DESCRIPTOR_PAGES 8192U

enum descriptor_state { DESCRIPTOR_UNKNOWN, DESCRIPTOR_IGNORED, DESCRIPTOR_FOLLOWED };

/* Of the stream on a descriptor, under that stream's lock. Its arrays are by IO_READ and IO_WRITE.
 */
struct buffer {
    const FILE *stream;
    const char *marks[2];   /* where its pointers stood after the last wrapped call */
    uint64_t unrecorded[2]; /* bytes that are in the profile, but not yet in the timeline */
    uint64_t pushed_back;   /* bytes that have been counted, and will be read again */
};

struct __attribute__((aligned(64))) descriptor {
    uint32_t file;
    uint32_t handles[2]; /* by paradigm; each is made when it is first needed */
    uint16_t flags;      /* enum file_flags */
    uint8_t state;
    bool was_found; /* its opening is not in the trace */
    int number;
    struct buffer buffer;
};

extern struct descriptor *descriptor_pages[DESCRIPTOR_PAGES] __attribute__((visibility("hidden")));

/* A vfork child, which has its parent's thread-local variables, has changed its descriptors. */
extern THREAD_LOCAL bool may_be_vfork_child __attribute__((visibility("hidden")));

enum io_caller who_calls(void);

/* NULL if its page is not there. */
INLINE struct descriptor *descriptor_entry(int number)
{
    unsigned page = (unsigned)number / DESCRIPTORS_A_PAGE;
    struct descriptor *entries = page < DESCRIPTOR_PAGES ? OBSERVE(descriptor_pages[page]) : NULL;
    return entries ? &entries[(unsigned)number % DESCRIPTORS_A_PAGE] : NULL;
}

/* Asks the kernel about one whose opening was not seen. */
struct descriptor *descriptor_discover(int number, bool is_transfer) __attribute__((cold));

/* NULL unless calls on it are recorded. */
INLINE struct descriptor *descriptor_find(int number, bool is_transfer)
{
    struct descriptor *it = descriptor_entry(number);
    unsigned state = it && !may_be_vfork_child ? OBSERVE(it->state) : DESCRIPTOR_UNKNOWN;
    if (LIKELY(state == DESCRIPTOR_FOLLOWED))
        return it;
    return state == DESCRIPTOR_IGNORED ? NULL : descriptor_discover(number, is_transfer);
}

/* These three replace what was known, and are not for Furrow's own calls or a vfork child's. */
struct descriptor *descriptor_follow(int number, uint32_t file, uint32_t flags);
void descriptor_ignore(int number);
void descriptor_forget(int number);

/* For any caller: these descriptors are about to be closed, or have come to mean something else. */
void descriptors_forget(unsigned first, unsigned last);

/* Only a handle that is not active yet needs these. They give NO_HANDLE if there is no room. */
uint32_t handle_define(const struct descriptor *it, enum io_paradigm paradigm, bool is_unique);
uint32_t handle_create(struct descriptor *it, enum io_paradigm paradigm, bool is_unique);

INLINE uint32_t handle_of(struct descriptor *it, enum io_paradigm paradigm)
{
    uint32_t handle = __atomic_load_n(&it->handles[paradigm], __ATOMIC_RELAXED);
    return LIKELY(handle) ? handle : handle_create(it, paradigm, false);
}

void record_on_handle(enum io_record type, uint32_t handle, uint32_t detail, uint32_t other);

/* Puts the bytes that the timeline lacks into it. */
void buffer_record(struct descriptor *it, enum io_operation operation);

/* From those of open(). */
uint32_t file_flags_of(int flags);

#endif
