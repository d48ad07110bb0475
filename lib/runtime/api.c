/* furrow.h, less furrow_get_stack(). */
#include "furrow.h"

#include "runtime/hooks.h"
#include "runtime/lookup.h"
#include "runtime/misuse.h"

static size_t within_limit(const char *text, size_t length)
{
    if (LIKELY(length <= LIMIT_TEXT_BYTES))
        return length;
    process_count_loss(LOSS_LONG_TEXT);
    length = LIMIT_TEXT_BYTES;
    while (length > LIMIT_TEXT_BYTES - 3 && ((unsigned char)text[length] & 0xc0) == 0x80)
        length--;
    return length;
}

static size_t length_of(const char *text)
{
    return text ? strlen(text) : 0;
}

static struct definition *define_named(enum definition_kind kind, const char *name, size_t length)
{
    if (UNLIKELY(!name || !length)) {
        if (process_is_recording())
            warn_of_misuse("a %s with a NULL or empty name is ignored",
                           kind == DEFINITION_REGION ? "region" : "counter");
        return NULL;
    }
    struct definition *definition = define(kind, name, within_limit(name, length));
    if (UNLIKELY(!definition) && process_is_recording())
        process_count_loss(LOSS_NO_MEMORY);
    return definition;
}

static furrow_handle region_named(const char *name, size_t length)
{
    struct definition *region = define_named(DEFINITION_REGION, name, length);
    if (UNLIKELY(region && OBSERVE(region->state) != STATE_RECORDED)) {
        lookup_judge(region);
        return is_silenced(region) ? NULL : (furrow_handle)region;
    }
    return (furrow_handle)region;
}

furrow_handle furrow_region_handle_sized(const char *name, size_t length)
{
    return region_named(name, length);
}

furrow_handle furrow_region_handle(const char *name)
{
    return region_named(name, length_of(name));
}

void furrow_handle_begin(furrow_handle region)
{
    if (LIKELY(region))
        record_call(THIS_CALL(region, 0), true);
}

void furrow_handle_end(furrow_handle region)
{
    if (LIKELY(region))
        record_call(THIS_CALL(region, 0), false);
}

furrow_handle furrow_scope_begin(const char *name)
{
    furrow_handle region = region_named(name, length_of(name));
    if (LIKELY(region))
        record_call(THIS_CALL(region, 0), true);
    return region;
}

void furrow_scope_end(const furrow_handle *region)
{
    if (LIKELY(*region))
        record_call(THIS_CALL(*region, 0), false);
}

void furrow_region_begin(const char *name)
{
    furrow_handle region = region_named(name, length_of(name));
    if (LIKELY(region))
        record_call(THIS_CALL(region, 0), true);
}

void furrow_region_end(const char *name)
{
    furrow_handle region = region_named(name, length_of(name));
    if (LIKELY(region))
        record_call(THIS_CALL(region, 0), false);
}

/* The claim after the change makes the calling thread act on it at once. */
static void set_paused(bool paused)
{
    if (shield_depth || !process_is_recording())
        return;
    process_set_paused(paused);
    struct thread *thread = thread_claim(CALLERS_SP(), false);
    if (thread)
        thread_release(thread);
}

void furrow_pause(void)
{
    set_paused(true);
}

void furrow_resume(void)
{
    set_paused(false);
}

static void put_record(enum record_type type, const void *payload, size_t size)
{
    struct thread *thread = thread_claim(CALLERS_SP(), true);
    if (!thread)
        return;
    if (!thread->is_paused)
        timeline_put_record(thread, type, clock_now(), payload, size);
    thread_release(thread);
}

void furrow_counter_sized(const char *name, size_t length, double value)
{
    const struct definition *counter = define_named(DEFINITION_COUNTER, name, length);
    if (counter)
        put_record(RECORD_COUNTER, &(struct record_counter){value, counter->id},
                   sizeof(struct record_counter));
}

void furrow_counter(const char *name, double value)
{
    furrow_counter_sized(name, length_of(name), value);
}

void furrow_mark_sized(const char *text, size_t length)
{
    put_record(RECORD_MARK, text, text ? within_limit(text, length) : 0);
}

void furrow_mark(const char *text)
{
    furrow_mark_sized(text, length_of(text));
}
