/* Reads a call's arguments as C would have passed them, whatever its binding. */
#ifndef FURROW_MPI_ARGUMENTS_H
#define FURROW_MPI_ARGUMENTS_H

#include "base/memory.h"
#include "call.h"
#include "map.h"

static_assert(sizeof(MPI_Fint) == 4, "Fortran's integers are read as int");

static inline bool has(const struct call *call, enum argument argument)
{
    return call->function->places[argument];
}

/* The function must have that argument. The compiler cannot always tell, and would warn. */
static inline word *word_of(const struct call *call, enum argument argument)
{
    return &call->words[call->function->places[argument] - has(call, argument)];
}

static inline void *address_of(const struct call *call, enum argument argument)
{
    return (void *)*word_of(call, argument);
}

/* The readers that end in _at are for what C passes by address: arrays and results. */
static inline int int_at(const struct call *call, enum argument argument, int index)
{
    return ((const int *)address_of(call, argument))[index];
}

static inline int int_of(const struct call *call, enum argument argument)
{
    return call->binding == BINDING_C ? (int)*word_of(call, argument) : int_at(call, argument, 0);
}

static inline MPI_Count count_at(const struct call *call, enum argument argument, int index)
{
    return call->function->has_large_counts ? ((const MPI_Count *)address_of(call, argument))[index]
                                            : int_at(call, argument, index);
}

static inline MPI_Count count_of(const struct call *call, enum argument argument)
{
    if (call->binding != BINDING_C)
        return count_at(call, argument, 0);
    word count = *word_of(call, argument);
    return call->function->has_large_counts ? (MPI_Count)count : (int)count;
}

static inline MPI_Offset offset_of(const struct call *call, enum argument argument)
{
    return call->binding == BINDING_C ? (MPI_Offset)*word_of(call, argument)
                                      : *(const MPI_Offset *)address_of(call, argument);
}

#ifdef PMPI_Comm_f2c
#define CONVERTER(name) PMPI_##name
#define CONVERTING_IS_A_CALL false
#else
#define CONVERTER(name) PMPI(name)
#define CONVERTING_IS_A_CALL true
#endif

#define HANDLE_READERS(name, type, from_fortran)                                             \
    static inline type name##_at(const struct call *call, enum argument argument, int index) \
    {                                                                                        \
        return call->binding == BINDING_C ? ((type *)address_of(call, argument))[index]      \
                                          : from_fortran(int_at(call, argument, index));     \
    }                                                                                        \
    static inline type name##_of(const struct call *call, enum argument argument)            \
    {                                                                                        \
        return call->binding == BINDING_C ? (type) * word_of(call, argument)                 \
                                          : name##_at(call, argument, 0);                    \
    }

// NOLINTBEGIN(bugprone-macro-parentheses)
HANDLE_READERS(comm, MPI_Comm, CONVERTER(Comm_f2c))
HANDLE_READERS(type, MPI_Datatype, CONVERTER(Type_f2c))
HANDLE_READERS(group, MPI_Group, CONVERTER(Group_f2c))
HANDLE_READERS(op, MPI_Op, CONVERTER(Op_f2c))
HANDLE_READERS(request, MPI_Request, CONVERTER(Request_f2c))
HANDLE_READERS(message, MPI_Message, CONVERTER(Message_f2c))
HANDLE_READERS(window, MPI_Win, CONVERTER(Win_f2c))
HANDLE_READERS(file, MPI_File, PMPI(File_f2c))
#if MPI_VERSION >= 4
HANDLE_READERS(session, MPI_Session, CONVERTER(Session_f2c))
#endif
// NOLINTEND(bugprone-macro-parentheses)

/* A handle is an int or a pointer. */
#define KEY(handle) ((uint64_t)(uintptr_t)(handle))

bool is_in_place(const struct call *call, enum argument buffer);

/* Not terminated, and without Fortran's padding. */
const char *text_of(const struct call *call, size_t *length);

/* Spares the conversion of Fortran's handles, which in Open MPI is a call. Whatever changes what a
 * handle stands for forgets all of it. */
struct memo {
    struct map_slot recent[8];
};

/* What `map` holds for the handle in that argument. */
#define LOOK_UP(map, memo, reader, call, argument)               \
    ({                                                           \
        struct map_slot *slot = memo_slot(memo, call, argument); \
        void *value = slot ? slot->value : NULL;                 \
        if (!value)                                              \
            value = map_get(map, KEY(reader(call, argument)));   \
        if (slot)                                                \
            slot->value = value;                                 \
        value;                                                   \
    })

/* NULL for C. Its value is NULL if the handle is new to it. */
ALWAYS_INLINE struct map_slot *memo_slot(struct memo *memo, const struct call *call,
                                         enum argument argument)
{
    if (call->binding == BINDING_C || !CONVERTING_IS_A_CALL)
        return NULL;
    uint32_t handle = int_at(call, argument, 0);
    struct map_slot *slot = &memo->recent[handle % COUNT_OF(memo->recent)];
    if (UNLIKELY(slot->key != handle))
        *slot = (struct map_slot){.key = handle};
    return slot;
}

/* Each size is stored plus 1, in place of a pointer. */
extern struct map type_sizes __attribute__((visibility("hidden")));
extern struct memo type_memo __attribute__((visibility("hidden")));

uint64_t learn_size(MPI_Datatype type);

/* `index` is a place in an array of types, or ONE_TYPE. The type stays unread if the count is 0. */
enum { ONE_TYPE = -1 };
ALWAYS_INLINE uint64_t bytes_of(const struct call *call, MPI_Count count, enum argument type,
                                int index)
{
    if (count <= 0)
        return 0;
    uintptr_t known = index == ONE_TYPE
                          ? (uintptr_t)LOOK_UP(&type_sizes, &type_memo, type_of, call, type)
                          : (uintptr_t)map_get(&type_sizes, KEY(type_at(call, type, index)));
    if (LIKELY(known))
        return (uint64_t)count * (known - 1);
    return (uint64_t)count *
           learn_size(index == ONE_TYPE ? type_of(call, type) : type_at(call, type, index));
}

/* Gives MPI a status to fill where the program ignores it. */
static inline void want_status(struct call *call)
{
    if (address_of(call, ARG_STATUS) == sentinels[call->binding].no_status)
        *word_of(call, ARG_STATUS) = (word)call->statuses;
}

/* Fortran's status has the bytes of C's, though not its alignment. */
static inline MPI_Status status_at(const struct call *call, enum argument argument, int index)
{
    MPI_Status status;
    memcpy(&status, (const char *)address_of(call, argument) + index * sizeof status,
           sizeof status);
    return status;
}

/* Needs no datatype, which may be freed by now. Asking MPI would cost a tenth of the wrapper. */
static inline uint64_t status_bytes(const MPI_Status *status)
{
#if defined(OPEN_MPI)
    return status->_ucount;
#elif defined(MPICH)
    return (uint32_t)status->count_lo | (uint64_t)((uint32_t)status->count_hi_and_cancelled >> 1)
                                            << 32;
#else
    MPI_Count bytes = 0;
    PMPI(Get_elements_x)(status, MPI_BYTE, &bytes);
    return (uint64_t)bytes;
#endif
}

#endif
