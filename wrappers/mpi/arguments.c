#include "arguments.h"

struct map type_sizes;
struct memo type_memo;

bool is_in_place(const struct call *call, enum argument buffer)
{
    const void *address = address_of(call, buffer);
    /* A descriptor starts with the address of its array. */
    if (call->binding == BINDING_DESCRIPTORS)
        address = *(const void *const *)address;
    return address == sentinels[call->binding].in_place;
}

const char *text_of(const struct call *call, size_t *length)
{
    const char *text = address_of(call, ARG_TEXT);
    if (call->binding == BINDING_C) {
        *length = strlen(text);
        return text;
    }
    /* The length comes after `ierror`. Older compilers pass it as an int. */
    *length = (uint32_t)call->words[call->entry->error_place];
    while (*length && text[*length - 1] == ' ')
        --*length;
    for (; *length && *text == ' '; --*length)
        text++;
    return text;
}

__attribute__((noinline)) uint64_t learn_size(MPI_Datatype type)
{
    MPI_Count size = 0;
    /* The program's own call will be the one to complain of a missing type. */
    if (type && type != MPI_DATATYPE_NULL && PMPI(Type_size_x)(type, &size) == MPI_SUCCESS)
        map_put(&type_sizes, KEY(type), (void *)(uintptr_t)(size + 1));
    return (uint64_t)size;
}

static bool forget_size(struct call *call)
{
    type_memo = (struct memo){};
    if (address_of(call, ARG_SEND_TYPE))
        map_take(&type_sizes, KEY(type_at(call, ARG_SEND_TYPE, 0)));
    return true;
}

const struct meaning meaning_type_change = {.before = forget_size};
