#include "call.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

bool is_threaded;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __thread bool is_inside_mpi __attribute__((tls_model("initial-exec")));

__attribute__((noinline)) static void prepare(struct entry *entry)
{
    int cause = errno;
    const struct function *function = entry->function;
    void *real = library_require(entry->profiling_symbol, entry->symbol);
    bool is_recording = furrow_wrapper_is_recording();
    bool fits = library_fits();
    furrow_handle region = fits ? furrow_wrapper_region(function->name, function->role) : NULL;
    if (fits && is_recording && !region)
        count_loss();
    static pthread_mutex_t preparing = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&preparing);
    if (!entry->real) {
        if (fits)
            library_find_sentinels(entry->binding);
        entry->region = region;
        entry->is_passed_on = !region && !(fits && function->meaning->is_for_all_ranks);
        PUBLISH(entry->real, real);
    }
    pthread_mutex_unlock(&preparing);
    errno = cause;
}

/* A function ignores the words that it does not take. */
ALWAYS_INLINE word forward(const struct entry *entry, const word *w)
{
    typedef word few(word, word, word, word, word, word, word, word);
    typedef word many(word, word, word, word, word, word, word, word, word, word, word, word, word,
                      word, word, word);
    if (UNLIKELY(entry->function->returns_double)) {
        double seconds = ((double (*)(void))entry->real)();
        word bits;
        memcpy(&bits, &seconds, sizeof seconds);
        return bits;
    }
    if (LIKELY(entry->word_count <= FEW_WORDS))
        return ((few *)entry->real)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]);
    return ((many *)entry->real)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10],
                                 w[11], w[12], w[13], w[14], w[15]);
}

__attribute__((noinline)) word call_real(const struct entry *entry, const word *words)
{
    return forward(entry, words);
}

ALWAYS_INLINE bool take_lock(void)
{
    return UNLIKELY(__atomic_load_n(&is_threaded, __ATOMIC_RELAXED)) &&
           pthread_mutex_lock(&lock) == 0;
}

ALWAYS_INLINE bool step_before(struct call *call, const struct meaning *meaning)
{
    bool is_locked = take_lock();
    bool goes_on = meaning->before(call);
    if (is_locked)
        pthread_mutex_unlock(&lock);
    return goes_on;
}

ALWAYS_INLINE void step_after(struct call *call, const struct meaning *meaning)
{
    void (*step)(struct call *) = call->error ? meaning->after_error : meaning->after;
    if (!step)
        return;
    bool is_locked = take_lock();
    step(call);
    if (is_locked)
        pthread_mutex_unlock(&lock);
}

ALWAYS_INLINE word run(struct call *call, const struct entry *entry)
{
    const struct meaning *meaning = call->function->meaning;
    call->is_in_timeline = !meaning->is_poll;
    call->start = call->now = furrow_wrapper_now();
    if (call->is_in_timeline)
        furrow_wrapper_enter(entry->region, call->caller, call->start);
    bool goes_on = !meaning->before || step_before(call, meaning);

    /* In mpi_f08, `ierror` is optional. */
    word *error = entry->error_place ? &call->words[entry->error_place - 1] : NULL;
    call->error = MPI_SUCCESS;
    if (error && !*error)
        *error = (word)&call->error;
    word result = forward(entry, call->words);
    call->now = furrow_wrapper_now();
    if (call->binding == BINDING_C)
        call->error = (int)result;
    else if (error)
        call->error = *(MPI_Fint *)*error;

    if (goes_on)
        step_after(call, meaning);
    if (call->is_in_timeline)
        furrow_wrapper_leave(entry->region, call->now);
    else
        furrow_wrapper_count(entry->region, call->caller, call->start, call->now);
    return result;
}

/* A call from inside another is MPI's own business, unless it comes from a callback. */
word intercept(struct entry *entry, word *words, const void *caller)
{
    if (UNLIKELY(!OBSERVE(entry->real)))
        prepare(entry);
    bool was_inside = is_inside_mpi;
    if (UNLIKELY(entry->is_passed_on) || (was_inside && library_holds(caller)))
        return call_real(entry, words);
    struct call call;
    call.entry = entry;
    call.function = entry->function;
    call.binding = entry->binding;
    call.words = words;
    call.caller = caller;
    call.heap = NULL;
    is_inside_mpi = true;
    word result = run(&call, entry);
    is_inside_mpi = was_inside;
    if (UNLIKELY(call.heap))
        free(call.heap);
    return result;
}
