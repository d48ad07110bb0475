/* The Kokkos tool. Kokkos finds these functions by their names; they need none of its headers. */
#include "base/compiler.h"
#include "runtime/wrapper_threads.h"

#include <stdio.h>

struct space {
    char name[64];
};

struct tool_settings {
    bool requires_global_fencing;
};

enum { DEEPEST_SPAN = 64, PUSHED = 0 };

static bool is_on;

/* A thread's open regions and sections. */
static thread_local struct {
    unsigned count;
    struct span {
        furrow_handle region;
        uint32_t section; /* or PUSHED */
    } list[DEEPEST_SPAN];
} spans;

static furrow_handle region_named(const char *label, enum region_role role)
{
    return is_on ? furrow_wrapper_region(label && *label ? label : "(no label)", role) : NULL;
}

static uint64_t begin(const char *label, enum region_role role)
{
    furrow_handle region = region_named(label, role);
    furrow_wrapper_enter(region, NULL, furrow_wrapper_now());
    return (uintptr_t)region;
}

static void end(uint64_t region)
{
    furrow_wrapper_leave((furrow_handle)region, furrow_wrapper_now());
}

EXPORT void kokkosp_init_library(void)
{
    is_on = furrow_wrapper_start_for(OPTION_kokkos);
}

/* Kokkos would otherwise wait for the device around every kernel, and so change the program. */
EXPORT void kokkosp_request_tool_settings(uint32_t count, struct tool_settings *settings)
{
    if (count)
        settings->requires_global_fencing = false;
}

#define SPAN(name, role)                                                               \
    EXPORT void kokkosp_begin_##name(const char *label, uint32_t device, uint64_t *id) \
    {                                                                                  \
        (void)device;                                                                  \
        *id = begin(label, role);                                                      \
    }                                                                                  \
    EXPORT void kokkosp_end_##name(uint64_t id)                                        \
    {                                                                                  \
        end(id);                                                                       \
    }

SPAN(parallel_for, ROLE_KOKKOS_KERNEL)
SPAN(parallel_reduce, ROLE_KOKKOS_KERNEL)
SPAN(parallel_scan, ROLE_KOKKOS_KERNEL)
SPAN(fence, ROLE_KOKKOS_FENCE)

static void open_span(furrow_handle region, uint32_t section)
{
    if (spans.count < DEEPEST_SPAN)
        spans.list[spans.count] = (struct span){region, section};
    spans.count++;
    furrow_wrapper_enter(region, NULL, furrow_wrapper_now());
}

/* Sections need not nest. What began later is interrupted, and goes on as another call. */
static void close_span(uint32_t section)
{
    uint64_t now = furrow_wrapper_now();
    if (spans.count > DEEPEST_SPAN) {
        spans.count--;
        furrow_wrapper_leave_role(ROLE_KOKKOS_REGION, now);
        return;
    }
    unsigned after = spans.count;
    while (after && spans.list[after - 1].section != section)
        after--;
    if (!after)
        return;
    for (unsigned i = spans.count--; i >= after; i--)
        furrow_wrapper_leave(spans.list[i - 1].region, now);
    for (unsigned i = after - 1; i < spans.count; i++) {
        spans.list[i] = spans.list[i + 1];
        furrow_wrapper_enter(spans.list[i].region, NULL, now);
    }
}

EXPORT void kokkosp_push_profile_region(const char *label)
{
    open_span(region_named(label, ROLE_KOKKOS_REGION), PUSHED);
}

EXPORT void kokkosp_pop_profile_region(void)
{
    close_span(PUSHED);
}

EXPORT void kokkosp_begin_deep_copy(struct space to_space, const char *to_label, const void *,
                                    struct space from_space, const char *from_label, const void *,
                                    uint64_t bytes)
{
    if (!is_on)
        return;
    char name[512];
    snprintf(name, sizeof name, "Kokkos::deep_copy %.160s (%.64s) <- %.160s (%.64s)", to_label,
             to_space.name, from_label, from_space.name);
    begin(name, ROLE_KOKKOS_COPY);
    furrow_counter("Kokkos::deep_copy bytes", (double)bytes);
}

EXPORT void kokkosp_end_deep_copy(void)
{
    furrow_wrapper_leave_role(ROLE_KOKKOS_COPY, furrow_wrapper_now());
}

/* A section's id is 32 bits, so its region is kept in a cell, at an address that nothing else has.
 */
static uint64_t *section_cell(uint32_t id)
{
    return id ? furrow_wrapper_cell((const void *)~(uintptr_t)id) : NULL;
}

EXPORT void kokkosp_create_profile_section(const char *label, uint32_t *id)
{
    furrow_handle region = region_named(label, ROLE_KOKKOS_REGION);
    static uint32_t count;
    *id = region ? __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED) : 0;
    uint64_t *cell = section_cell(*id);
    if (cell)
        *cell = (uintptr_t)region;
}

EXPORT void kokkosp_start_profile_section(uint32_t id)
{
    const uint64_t *cell = section_cell(id);
    if (cell)
        open_span((furrow_handle)*cell, id);
}

EXPORT void kokkosp_stop_profile_section(uint32_t id)
{
    if (id != PUSHED)
        close_span(id);
}

EXPORT void kokkosp_profile_event(const char *text)
{
    if (is_on)
        furrow_mark(text);
}
