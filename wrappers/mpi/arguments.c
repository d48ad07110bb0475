#include "arguments.h"

#include "map.h"

/* Each is stored plus 1, in place of a pointer. */
static struct map type_sizes;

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

__attribute__((noinline)) static uint64_t learn_size(MPI_Datatype type)
{
    MPI_Count size = 0;
    /* The program's own call will be the one to complain of a missing type. */
    if (type && type != MPI_DATATYPE_NULL && PMPI(Type_size_x)(type, &size) == MPI_SUCCESS)
        map_put(&type_sizes, KEY(type), (void *)(uintptr_t)(size + 1));
    return (uint64_t)size;
}

uint64_t bytes_of(const struct call *call, MPI_Count count, enum argument type, int index)
{
    if (count <= 0)
        return 0;
    MPI_Datatype handle = index < 0 ? type_of(call, type) : type_at(call, type, index);
    uintptr_t known = (uintptr_t)map_get(&type_sizes, KEY(handle));
    return (uint64_t)count * (LIKELY(known) ? known - 1 : learn_size(handle));
}

static bool forget_size(struct call *call)
{
    if (address_of(call, ARG_SEND_TYPE))
        map_take(&type_sizes, KEY(type_at(call, ARG_SEND_TYPE, 0)));
    return true;
}

const struct meaning meaning_type_change = {.before = forget_size};
