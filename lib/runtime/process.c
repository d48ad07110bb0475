#include "runtime/process.h"

#include "base/error.h"
#include "runtime/definitions.h"
#include "runtime/directory.h"
#include "runtime/facts.h"
#include "runtime/gpu_hooks.h"
#include "runtime/helper.h"
#include "runtime/hooks.h"
#include "runtime/identity.h"
#include "runtime/kokkos_hook.h"
#include "runtime/lookup.h"
#include "runtime/measures.h"
#include "runtime/monitor.h"
#include "runtime/offers.h"
#include "runtime/preload.h"
#include "runtime/signals.h"
#include "runtime/thread.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

struct process process;
struct settings settings;

/* What a forked child does inherit. */
static unsigned generations;
static bool is_paused;
static struct journal_identity identity;

static void say_complaint(const char *sentence)
{
    say("%s", sentence);
}

static void read_settings(void)
{
    struct complaints complaints = {.say = say_complaint};
    const char *path = getenv(SETTINGS_FILE_VARIABLE);
    if (!path || !*path || !helper_read_settings(path, &settings, &complaints))
        settings_set_defaults(&settings);
    settings_read_environment(&settings, environ ? environ : (char *[]){NULL}, &complaints);
    if (!settings.off)
        lookup_load_filter(&complaints);
    if (complaints.count && settings.strict) {
        say("not starting the program: a setting is wrong, and strict is on");
        _exit(EXIT_CANNOT);
    }
}

static void forget_parent(void)
{
    live_forget_inherited();
    /* Again, for kernels that ignore MADV_WIPEONFORK. */
    if (process.phase != PHASE_UNSTARTED)
        process = (struct process){};
}

/* `furrow wrap` defines this in the programs with which a build system tries out the compiler. */
extern const char furrow_stays_off[] __attribute__((weak, visibility("default")));

static void set_up_once(void)
{
    settings.off = furrow_stays_off != NULL;
    if (settings.off)
        return;
    stderr_remember();
    /* Whoever starts a setuid program must not choose where it writes, or what it runs. */
    if (getauxval(AT_SECURE)) {
        say("a setuid or setgid program is not traced");
        settings.off = true;
        return;
    }
    helper_locate();
    read_settings();
    if (settings.off)
        return;
    madvise(&process, sizeof process, MADV_WIPEONFORK);
    pthread_atfork(NULL, NULL, forget_parent);
    threads_set_up();
}

static bool start_journal(bool is_first)
{
    identity_describe(&identity);
    if (!directory_join(&identity, is_first))
        return false;
    process.clock_kind = identity.clock_kind;
    log_note_clock();
    if (identity.local_path[0] && !helper_start_mirror(identity.number))
        say("a kill would lose this run: its journal stays in %s", identity.local_path);
    if (is_paused) {
        process.pause_ticks = identity.start.ticks;
        process.header->status.paused_ticks = stopwatch_started(0, process.pause_ticks);
    }
    definitions_journal_all();
    measures_plan();
    return true;
}

static void start(void)
{
    static bool is_hopeless;
    process.pid = getpid();
    process.generation = ++generations;
    if (process.generation == 1)
        set_up_once();
    is_hopeless = is_hopeless || settings.off || !start_journal(process.generation == 1);
    /* The thread that forked still has its parent's gate, which must not open here. */
    PUBLISH(process.epoch, FIRST_EPOCH + ((uintptr_t)(process.generation - 1) << EPOCH_BITS));
    PUBLISH(process.phase, is_hopeless ? PHASE_OVER : PHASE_RECORDING);
    if (!is_hopeless && process.generation == 1) {
        signals_watch();
        preload_note_start();
    }
}

bool process_is_recording(void)
{
    if (OBSERVE(process.phase) == PHASE_UNSTARTED && !shield_depth) {
        struct shield shield;
        shield_raise(&shield);
        pthread_mutex_lock(&process.lock);
        bool is_first = process.phase == PHASE_UNSTARTED;
        if (is_first)
            start();
        pthread_mutex_unlock(&process.lock);
        if (is_first && OBSERVE(process.phase) == PHASE_RECORDING) {
            facts_at_start();
            monitor_start();
            offers_switch_on();
        }
        shield_lower(&shield);
    }
    return OBSERVE(process.phase) == PHASE_RECORDING;
}

bool process_is_ours(void)
{
    return OBSERVE(process.phase) != PHASE_UNSTARTED && process.header && process.pid == getpid();
}

void process_alert_threads(void)
{
    if (OBSERVE(process.epoch))
        __atomic_add_fetch(&process.epoch, 2, __ATOMIC_RELEASE);
}

void process_count_loss(enum loss loss)
{
    if (process.header)
        __atomic_add_fetch(&process.header->status.losses[loss], 1, __ATOMIC_RELAXED);
}

bool process_is_paused(void)
{
    return OBSERVE(is_paused);
}

void process_set_paused(bool paused)
{
    struct shield shield;
    shield_raise(&shield);
    pthread_mutex_lock(&process.lock);
    if (paused != is_paused) {
        uint64_t now = clock_ticks(process.clock_kind);
        uint64_t *stopwatch = &process.header->status.paused_ticks;
        *stopwatch = (paused ? stopwatch_started : stopwatch_stopped)(*stopwatch, now);
        PUBLISH(process.pause_ticks, now);
        PUBLISH(is_paused, paused);
        process_alert_threads();
    }
    pthread_mutex_unlock(&process.lock);
    shield_lower(&shield);
}

/* Takes no lock: the thread that holds one may be the one that crashed. */
static void record_ending(enum journal_ending ending, int code)
{
    struct journal_status *status = &process.header->status;
    process_alert_threads();
    log_note_clock();
    facts_at_end();
    status->end_ticks = clock_ticks(process.clock_kind);
    status->ending_code = code;
    status->ending_tid = (uint32_t)gettid();
    PUBLISH(status->ending, ending);
    monitor_stop();
}

void process_finish(enum journal_ending ending, int code)
{
    static pid_t finisher;
    if (!process_is_ours())
        return;
    struct shield shield;
    shield_raise(&shield);
    enum phase recording = PHASE_RECORDING;
    if (__atomic_compare_exchange_n(&process.phase, &recording, PHASE_FINISHING, false,
                                    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
        PUBLISH(finisher, gettid());
        signals_halt_other_threads();
        record_ending(ending, code);
        if (!helper_finish(process.header->identity.number))
            say("the result is unfinished; to finish it, run: furrow recover %s", result_directory);
        signals_end_halt_soon();
        PUBLISH(process.phase, PHASE_OVER);
    }
    while (OBSERVE(process.phase) == PHASE_FINISHING && OBSERVE(finisher) != gettid())
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    shield_lower(&shield);
}

/* MPI allows this question at any time, also after MPI_Finalize. */
static bool program_has_used_mpi(void)
{
    int (*is_initialized)(int *) = (int (*)(int *))dlsym(RTLD_DEFAULT, "PMPI_Initialized");
    int has_used = 0;
    return is_initialized && is_initialized(&has_used) == 0 && has_used;
}

static void finish_at_exit(int status, void *)
{
    gpu_hooks_explain();
    if (!process_is_ours())
        return;
    /* The flush that exit() would do next. Done first, it cannot fall to a kill while finishing. */
    fcloseall();
    thread_end_at_exit();
    struct shield shield;
    shield_raise(&shield);
    if (process.generation == 1 && process.header->identity.number == 0)
        offers_explain_absent();
    if (!hooks_are_bound())
        process_count_loss(LOSS_HOOKS_UNBOUND);
    if (!process.has_mpi_wrappers && process.generation == 1 && program_has_used_mpi())
        process_count_loss(LOSS_UNWRAPPED_MPI);
    /* The shield stays up: a timer or a signal that comes while finishing would have come too late.
     */
    process_finish(JOURNAL_EXITED, status & 0xff);
}

__attribute__((constructor(101))) static void start_before_main(int argc, char **argv)
{
    struct shield shield;
    shield_raise(&shield);
    bool is_successor = OBSERVE(process.phase) == PHASE_UNSTARTED && preload_succeed();
    shield_lower(&shield);
    enum standing standing = is_successor ? STANDING_TRACED : preload_standing();
    bool is_recording = standing == STANDING_TRACED && process_is_recording();
    if (is_recording)
        gpu_hooks_set();
    if (is_recording ? settings.kokkos : standing == STANDING_CANDIDATE)
        kokkos_hook_set(argc, argv);
}

/* Other destructors may follow this one, but not a handler that is registered during exit. */
__attribute__((destructor(101))) static void finish_after_destructors(void)
{
    if (!settings.off && on_exit(finish_at_exit, NULL) != 0)
        finish_at_exit(0, NULL);
}
