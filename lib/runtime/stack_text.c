/* furrow_get_stack() */
#include "furrow.h"

#include "runtime/hooks.h"
#include "runtime/lookup.h"

static bool make_room_for_text(struct thread *thread, size_t size)
{
    if (size <= thread->stack_text_size)
        return true;
    struct shield shield;
    shield_raise(&shield);
    char *text = pages_grow(thread->stack_text, thread->stack_text_size, 2 * size + 4096);
    if (text) {
        thread->stack_text = text;
        thread->stack_text_size = 2 * size + 4096;
    }
    shield_lower(&shield);
    return text;
}

static const char *write_stack(struct thread *thread)
{
    size_t used = 0;
    for (const struct frame *frame = thread->frames + 1; frame <= thread->top; frame++) {
        const char *name = lookup_name(definition_numbered(frame->region));
        size_t length = strlen(name);
        if (!make_room_for_text(thread, used + length + 1))
            return "";
        *(char *)mempcpy(thread->stack_text + used, name, length) =
            frame < thread->top ? ';' : '\0';
        used += length + 1;
    }
    return used ? thread->stack_text : "";
}

const char *furrow_get_stack(void)
{
    /* Any subject will do for a call that opens no frame. */
    static const struct definition no_region = {.head.kind = DEFINITION_REGION};
    struct call call = THIS_CALL(&no_region, 0);
    struct thread *thread = thread_claim(call.sp, false);
    if (!thread)
        return "";
    stack_close_skipped(thread, &call);
    const char *text = write_stack(thread);
    thread_release(thread);
    return text;
}
