/* The way of a call from a generated entry point to MPI and back. */
#ifndef FURROW_MPI_ENTRY_H
#define FURROW_MPI_ENTRY_H

#include "base/compiler.h"
#include "call.h"

#include <pthread.h>
#include <stdlib.h>

extern pthread_mutex_t wrappers_lock __attribute__((visibility("hidden")));
extern THREAD_LOCAL bool is_inside_mpi __attribute__((visibility("hidden")));

/* The name in C is another, as mpi.h has declared this one with its true types. */
#define EXPORTED(declaration, symbol) \
    declaration __asm__(symbol) __attribute__((visibility("default")))

static inline word as_word(word result)
{
    return result;
}

static inline double as_double(word result)
{
    double value;
    static_assert(sizeof value == sizeof result, "a word holds a double");
    memcpy(&value, &result, sizeof value);
    return value;
}

/* False if there is no MPI, and it has answered the call itself. */
bool entry_prepare(const struct entry *entry, const word *words);

/* All that an entry point does. A double comes back as its bits. */
word intercept(const struct entry *entry, word *words, const void *caller);

/* A function ignores the words that it does not take. */
ALWAYS_INLINE word forward(const struct entry *entry, const word *w)
{
    typedef word few(word, word, word, word, word, word, word, word);
    typedef word many(word, word, word, word, word, word, word, word, word, word, word, word, word,
                      word, word, word);
    if (UNLIKELY(entry->function->returns_double)) {
        double seconds = ((double (*)(void))entry->state->real)();
        word bits;
        memcpy(&bits, &seconds, sizeof seconds);
        return bits;
    }
    if (LIKELY(entry->word_count <= FEW_WORDS))
        return ((few *)entry->state->real)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]);
    return ((many *)entry->state->real)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9],
                                        w[10], w[11], w[12], w[13], w[14], w[15]);
}

ALWAYS_INLINE uint64_t read_clock(const struct entry *entry)
{
    return LIKELY(entry->state->reads_cpu_clock) ? clock_cpu_ticks() : furrow_wrapper_now();
}

ALWAYS_INLINE bool take_lock(void)
{
    return UNLIKELY(__atomic_load_n(&is_threaded, __ATOMIC_RELAXED)) &&
           pthread_mutex_lock(&wrappers_lock) == 0;
}

ALWAYS_INLINE void release_lock(bool is_locked)
{
    if (is_locked)
        pthread_mutex_unlock(&wrappers_lock);
}

ALWAYS_INLINE bool step_before(struct call *call, const struct meaning *meaning)
{
    bool is_locked = take_lock();
    bool goes_on = meaning->before(call);
    release_lock(is_locked);
    return goes_on;
}

ALWAYS_INLINE void step_after(struct call *call, void (*step)(struct call *))
{
    if (!step)
        return;
    bool is_locked = take_lock();
    step(call);
    release_lock(is_locked);
}

ALWAYS_INLINE word forward_and_note_error(struct call *call, const struct entry *entry)
{
    MPI_Fint own_error = MPI_SUCCESS; /* in mpi_f08, `ierror` is optional */
    int place = entry->error_place;
    if (place && !call->words[place - 1])
        call->words[place - 1] = (word)&own_error;
    word result = forward(entry, call->words);
    if (entry->binding == BINDING_C)
        call->error = (int)result;
    else if (place)
        call->error = *(MPI_Fint *)call->words[place - 1];
    return result; // NOLINT(clang-analyzer-core.StackAddressEscape): that word is not read again
}

ALWAYS_INLINE word run(struct call *call, const struct entry *entry, const struct meaning *meaning)
{
    furrow_handle region = entry->state->region;
    call->is_in_timeline = !meaning->is_poll;
    call->start = call->now = read_clock(entry);
    if (call->is_in_timeline)
        furrow_wrapper_enter(region, call->caller, call->start);
    bool goes_on = !meaning->before || step_before(call, meaning);
    word result = forward_and_note_error(call, entry);
    call->now = read_clock(entry);
    if (LIKELY(goes_on && !call->error))
        step_after(call, meaning->after);
    else if (goes_on)
        step_after(call, meaning->after_error);
    if (call->is_in_timeline)
        furrow_wrapper_leave(region, call->now);
    else
        furrow_wrapper_count(region, call->caller, call->start, call->now);
    return result;
}

/* MPICH's Fortran goes through the C functions. The busiest ask this before all else. */
ALWAYS_INLINE bool is_known_own_call(const struct entry_state *state, const void *caller)
{
    return OBSERVE(state->own_caller) == caller && is_inside_mpi;
}

/* A call from inside another is MPI's own business, unless it comes from a callback. */
ALWAYS_INLINE word intercept_inline(const struct entry *entry, const struct meaning *meaning,
                                    word *words, const void *caller)
{
    if (UNLIKELY(!OBSERVE(entry->state->real)) && !entry_prepare(entry, words))
        return MPI_SUCCESS;
    bool was_inside = is_inside_mpi;
    if (UNLIKELY(entry->state->is_passed_on))
        return forward(entry, words);
    if (UNLIKELY(was_inside) && library_holds(caller)) {
        if (OBSERVE(entry->state->own_caller) != caller)
            PUBLISH(entry->state->own_caller, caller);
        return forward(entry, words);
    }
    uint64_t handles[FEW_REQUESTS];
    MPI_Status statuses[FEW_REQUESTS];
    struct call call = {entry,  entry->function, entry->binding, words,
                        caller, handles,         statuses,       .error = MPI_SUCCESS};
    is_inside_mpi = true;
    word result = run(&call, entry, meaning);
    is_inside_mpi = was_inside;
    if (UNLIKELY(call.heap))
        free(call.heap);
    return result;
}

#endif
