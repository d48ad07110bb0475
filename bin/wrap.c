/* furrow wrap: becomes the compiler, with the instrumentation that suits it and the libraries. */
#include "base/files.h"
#include "base/memory.h"
#include "commands.h"
#include "libraries.h"
#include "wrap/compiler.h"
#include "wrappers.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* -fprofile is what -pg asks of the compiler proper, without gprof's start files and its ban on
 * -fomit-frame-pointer. The rest keep the tree true: a split function would count twice, one that
 * is merged with its twin would take the twin's name, and a tail call would lose its caller. */
static char *const gcc_after_inlining[] = {"-fprofile",
                                           "-mfentry",
                                           "-minstrument-return=call",
                                           "-fno-partial-inlining",
                                           "-fno-ipa-icf",
                                           "-fno-optimize-sibling-calls",
                                           NULL};

/* gcc takes each as a part of a path. The last is for a gcc that is installed elsewhere. */
static char *const gcc_before_inlining[] = {
    "-finstrument-functions", "-finstrument-functions-exclude-file-list=/usr/include/",
    "-finstrument-functions-exclude-file-list=/lib/gcc/",
    "-finstrument-functions-exclude-file-list=/include/c++/", NULL};

struct plan {
    struct job job;
    struct compiler compiler;
    char *libdir, *probe;
    struct words command;
};

static char *const *instrumentation(const struct compiler *compiler)
{
    static char *const clang[] = {"-finstrument-functions-after-inlining", NULL};
    static char *const any[] = {"-finstrument-functions", NULL};
    if (compiler->is_gcc)
        return compiler->has_return_hook ? gcc_after_inlining : gcc_before_inlining;
    return compiler->is_clang ? clang : any;
}

static void add_instrumentation(struct plan *plan)
{
    for (char *const *flag = instrumentation(&plan->compiler); *flag; flag++) {
        if (plan->compiler.is_clang && !plan->compiler.is_nvcc && plan->job.offloads)
            words_add(&plan->command, "-Xarch_host");
        words_add(&plan->command, "%s%s", plan->compiler.is_nvcc ? "-Xcompiler=" : "", *flag);
    }
}

/* -Xlinker suits nvcc too, keeps commas in a path, and is not subject to an earlier -x. */
static void tell_linker(struct plan *plan, char *const *words)
{
    for (; *words; words++) {
        words_add(&plan->command, "-Xlinker");
        words_add(&plan->command, "%s", *words);
    }
}

static void add_library(struct plan *plan, const char *start, const char *name, const char *ending)
{
    words_add(&plan->command, "-Xlinker");
    words_add(&plan->command, "%s/libfurrow%s%s%s", plan->libdir, start, name, ending);
}

/* The library's path, for the caller to free, if its wrappers were added. */
static char *add_mpi_wrappers(struct plan *plan)
{
    char *mpi = compiler_find_mpi(&plan->job, &plan->compiler, plan->probe);
    const struct wrapper *wrapper = NULL;
    if (mpi && plan->job.is_static)
        say_complaint("MPI is not recorded: its wrappers cannot be linked statically");
    else if (mpi)
        wrapper = wrapper_for_library(basename(mpi));
    if (wrapper) {
        add_library(plan, "-mpi-", wrapper->name, ".so");
        return mpi;
    }
    free(mpi);
    return NULL;
}

/* Before the user's libraries, since MPI and the C and C++ libraries have functions of the same
 * names. From here on nothing is dropped as not needed: the wrappers define all of MPI, and much of
 * libgomp. */
static char *add_first_libraries(struct plan *plan)
{
    tell_linker(plan, (char *[]){"--push-state", "--no-as-needed", NULL});
    char *mpi = add_mpi_wrappers(plan);
    bool adds_openmp = plan->job.has_openmp && !plan->job.is_static;
    if (adds_openmp)
        add_library(plan, "-", "openmp", ".so");
    if (!plan->job.is_static)
        add_library(plan, "", "", ".so");
    tell_linker(plan,
                (char *[]){"--pop-state", mpi || adds_openmp ? "--no-as-needed" : NULL, NULL});
    return mpi;
}

/* After the user's objects, which need the archives, and after options that would undo these. */
static void add_last_libraries(struct plan *plan, char *mpi)
{
    if (file_exists(plan->libdir, "libfurrow_fortran.a"))
        add_library(plan, "_fortran", "", ".a");
    if (plan->job.is_static) {
        tell_linker(plan, (char *[]){"--whole-archive", NULL});
        add_library(plan, "", "", ".a");
        tell_linker(plan, (char *[]){"--no-whole-archive", NULL});
    } else if (plan->job.is_self_test) {
        tell_linker(plan, (char *[]){"--push-state", "--as-needed", NULL});
        add_library(plan, "", "", ".so");
        tell_linker(plan, (char *[]){"--pop-state", NULL});
    }
    if (mpi)
        tell_linker(plan, (char *[]){"--no-as-needed", mpi, NULL});
    /* Binding __return__ lazily would overwrite registers that the caller still uses. */
    tell_linker(plan, (char *[]){"-z", "now", NULL});
    if (!plan->job.is_static)
        tell_linker(plan, (char *[]){"-rpath", plan->libdir, NULL});
}

/* The user's arguments follow the instrumentation, so that they can override any part of it. */
static void build_command(struct plan *plan)
{
    const struct job *job = &plan->job;
    bool compiles = job->has_source && !job->only_preprocesses;
    if (job->links || (compiles && !job->is_self_test))
        plan->compiler = compiler_identify(job, plan->probe);
    bool fits = !plan->compiler.is_32_bit || sizeof(void *) < 8;
    if (!fits && !job->is_self_test)
        say_complaint("this code is not recorded: it is for 32 bits, and Furrow for 64");
    bool records = fits && !job->is_self_test;

    words_add_all(&plan->command, job->compiler.list);
    /* With -flto, gcc adds its hooks while it links. */
    if (records && !job->has_hooks && (compiles || (job->links && plan->compiler.has_return_hook)))
        add_instrumentation(plan);
    char *mpi = records && job->links ? add_first_libraries(plan) : NULL;
    words_add_all(&plan->command, job->arguments);
    if (job->has_source) {
        words_add(&plan->command, "-I%s/" BUILD_LIBDIR_TO_INCLUDEDIR, plan->libdir);
        if (file_exists(plan->libdir, "furrow/fortran"))
            words_add(&plan->command, "-I%s/furrow/fortran", plan->libdir);
    }
    if (fits && job->links)
        add_last_libraries(plan, mpi);
    if (fits && job->links && job->is_self_test)
        tell_linker(plan, (char *[]){"--defsym=furrow_stays_off=1", NULL});
    free(mpi);
}

static void print_for_shell(const char *word)
{
    if (*word && is_one_of(word, "*[!-+=_,./:@%[:alnum:]]*")) {
        putchar('\'');
        for (; *word; word++)
            *word == '\'' ? fputs("'\\''", stdout) : putchar(*word);
        putchar('\'');
    } else {
        fputs(*word ? word : "''", stdout);
    }
}

static bool show(struct plan *plan, struct error *)
{
    build_command(plan);
    for (char **word = plan->command.list; *word; word++) {
        print_for_shell(*word);
        putchar(word[1] ? ' ' : '\n');
    }
    return true;
}

static bool print_flags(struct plan *plan, struct error *)
{
    plan->compiler = compiler_identify(&plan->job, plan->probe);
    add_instrumentation(plan);
    for (size_t i = 0; i < plan->command.count; i++)
        puts(plan->command.list[i]);
    return true;
}

static bool become_compiler(struct plan *plan, struct error *error)
{
    build_command(plan);
    execvp(plan->command.list[0], plan->command.list);
    return fail(error, "cannot run %s: %m", plan->command.list[0]);
}

static bool wrap(char **command, struct plan *plan, struct error *error)
{
    bool (*action)(struct plan *, struct error *) = become_compiler;
    if (*command && is_one_of(*command, "--show --flags"))
        action = strcmp(*command++, "--show") == 0 ? show : print_flags;
    if (*command && strcmp(*command, "--") == 0)
        command++;
    if (!*command || **command == '-')
        return fail(error, "wrap needs a compiler%s%s; see `furrow wrap --help`",
                    *command ? " before " : "", *command ? *command : "");
    plan->libdir = library_directory(error);
    if (!plan->libdir)
        return false;
    plan->probe = format_text("%s/furrow/probe.c", plan->libdir);
    if (access(plan->probe, R_OK) != 0)
        return fail(error, "cannot read %s: %m", plan->probe);
    job_read(&plan->job, command);
    return action(plan, error);
}

int command_wrap(int argc, char **argv)
{
    if (argc > 1 && asks_for_help(argv[1])) {
        fputs(usage_wrap, stdout);
        return EXIT_FINE;
    }
    struct plan plan = {};
    struct error error;
    bool is_done = wrap(argv + 1, &plan, &error);
    if (!is_done)
        say_complaint(error.text);
    job_free(&plan.job);
    words_free(&plan.command);
    free(plan.probe);
    free(plan.libdir);
    return is_done ? EXIT_FINE : EXIT_CANNOT;
}
