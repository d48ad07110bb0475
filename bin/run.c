/* furrow run: becomes the program, with the runtime and the wrappers for its MPI preloaded. */
#include "arguments.h"
#include "base/memory.h"
#include "commands.h"
#include "config/handover.h"
#include "config/options.h"
#include "journal/gpu.h"
#include "libraries.h"
#include "program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NO_MPI "none"

/* Below these, an id is OPTION_OWN plus a row of the option table. */
enum { OPTION_MPI = OPTION_OWN + OPTION_COUNT, OPTION_CONFIG };

struct request {
    struct settings settings;
    const char *mpi;
    bool wants_help;
};

static void say(const char *sentence)
{
    fprintf(stderr, "furrow: %s\n", sentence);
}

/* Each setting is an option, with dashes for its underscores. */
static const struct option *list_options(void)
{
    static struct short_text names[OPTION_COUNT];
    static struct option options[OPTION_COUNT + 4] = {
        [OPTION_COUNT] = {"mpi", required_argument, NULL, OPTION_MPI},
        {"config", required_argument, NULL, OPTION_CONFIG},
        {"help", no_argument, NULL, 'h'},
    };
    for (int i = 0; i < OPTION_COUNT; i++) {
        char *name = names[i].text;
        snprintf(name, sizeof names[i].text, "%s", option_rows[i].key);
        for (char *underscore; (underscore = strchr(name, '_'));)
            *underscore = '-';
        options[i] = (struct option){
            name, option_rows[i].type == &type_BOOL ? optional_argument : required_argument, NULL,
            OPTION_OWN + i};
    }
    return options;
}

static bool take_setting(struct request *request, const struct argument *argument)
{
    const struct option_row *row = &option_rows[argument->id - OPTION_OWN];
    struct short_text why = {""}, variable;
    if (!row->type->parse(argument->value, (char *)&request->settings + row->offset, &why))
        return why.text[0] ? fail(argument->error, "--%s cannot be \"%s\": %s", argument->name,
                                  argument->value, why.text)
                           : reject_value(argument, row->type->expected);
    setenv(option_variable(row->key, &variable), argument->value, true);
    return true;
}

static bool parse(struct request *request, int argc, char **argv, struct error *error)
{
    const struct option *options = list_options();
    for (int id, index; (id = getopt_long(argc, argv, "+:h", options, &index)) != -1;) {
        if (id == ':' || id == '?')
            return reject_option(options, id, argv, error);
        if (id == 'h') {
            fputs(usage_run, stdout);
            return request->wants_help = true;
        }
        if (id == OPTION_MPI)
            request->mpi = optarg;
        else if (id == OPTION_CONFIG && optarg)
            setenv(SETTINGS_FILE_VARIABLE, optarg, true);
        else if (!take_setting(request, &(struct argument){id, options[index].name,
                                                           optarg ? optarg : "true", error}))
            return false;
    }
    return optind < argc || fail(error, "run needs a program; see `furrow run --help`");
}

static const struct wrapper *wrapper_named(const char *name)
{
    for (const struct wrapper *wrapper = wrappers; wrapper->name; wrapper++)
        if (strcmp(wrapper->name, name) == 0)
            return wrapper;
    return NULL;
}

/* For a script, or a program that loads MPI later. Wrappers that turn out not to fit say so. */
static const struct wrapper *guess_wrapper(void)
{
    const char *family = getenv("OMPI_COMM_WORLD_RANK") ? "openmpi"
                         : getenv("PMI_RANK")           ? "mpich"
                                                        : NULL;
    const struct wrapper *launchers = family ? wrapper_named(family) : NULL;
    return launchers || !wrappers[0].name ? launchers : wrappers;
}

static bool choose_wrapper(const struct request *request, const struct program *program,
                           const struct wrapper **wrapper, struct error *error)
{
    if (!request->mpi) {
        *wrapper = program->mpi_library      ? wrapper_for_library(program->mpi_library)
                   : program->probes_for_mpi ? NULL
                                             : guess_wrapper();
        return true;
    }
    *wrapper = wrapper_named(request->mpi);
    return *wrapper || strcmp(request->mpi, NO_MPI) == 0 ||
           fail(error, "there are no wrappers for --mpi=%s; `furrow run --help` lists them",
                request->mpi);
}

/* How much of the list must stay in front: a sanitizer insists on being first. */
static size_t sanitizer_length(const char *list)
{
    size_t length = strcspn(list, ": ");
    return memmem(list, length, "san.so", strlen("san.so")) ||
                   memmem(list, length, "clang_rt.", strlen("clang_rt."))
               ? length
               : 0;
}

/* After what the user has there; but to see any malloc, an item must come before an allocator. */
static void add_to(const char *variable, const char *item, bool goes_first)
{
    const char *list = getenv(variable);
    list = list ? list : "";
    size_t kept = goes_first ? sanitizer_length(list) : strlen(list);
    const char *rest = list + kept + strspn(list + kept, ": ");
    char *value =
        format_text("%.*s%s%s%s%s", (int)kept, list, kept ? ":" : "", item, *rest ? ":" : "", rest);
    setenv(variable, value, true);
    free(value);
}

/* LD_PRELOAD splits at blanks, which LD_LIBRARY_PATH does not. */
static bool preload(const char *directory, const char *suffix, const char *name,
                    struct error *error)
{
    char *path = format_text("%s/libfurrow%s%s.so.0", directory, suffix, name);
    bool is_usable = (access(path, R_OK) == 0 || fail(error, "cannot read %s: %m", path)) &&
                     (!strchr(path, ':') || fail(error, "cannot preload %s: it has a colon", path));
    bool has_blank = strchr(path, ' ');
    if (has_blank)
        add_to("LD_LIBRARY_PATH", directory, false);
    add_to("LD_PRELOAD", has_blank ? basename(path) : path, strcmp(name, "memory") == 0);
    free(path);
    return is_usable;
}

/* Each is loaded only once the program uses what it is for. Another tool's stays in place. */
static void offer_module(const char *variable, const char *directory, const char *module)
{
    char *path = format_text("%s/furrow/%s", directory, module);
    if (access(path, R_OK) == 0)
        setenv(variable, path, false);
    free(path);
}

static bool preload_switched(const struct settings *settings, const char *directory,
                             struct error *error)
{
    const struct {
        const char *name;
        bool is_wanted;
    } libraries[] = {{"openmp", settings->openmp},
                     {"pthread", settings->pthreads},
                     {"locks", settings->locks},
                     {"io", settings->io},
                     {"memory", settings->memory}};
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (libraries[i].is_wanted && !preload(directory, "-", libraries[i].name, error))
            return false;
    return true;
}

static void hand_over(const struct settings *settings)
{
    bool wants_all = settings->io || settings->memory || settings->monitor || settings->locks;
    char *value = format_text("%c%d", wants_all ? HANDOVER_TO_ALL : HANDOVER_TO_PROGRAM, getpid());
    setenv(HANDOVER_VARIABLE, value, true);
    free(value);
}

/* AddressSanitizer ends a program, or a child of it, that has a library in front of its own. */
static void reassure_sanitizer(void)
{
    add_to("ASAN_OPTIONS", "verify_asan_link_order=0", true);
}

static bool preload_all(const struct settings *settings, const struct wrapper *wrapper,
                        struct error *error)
{
    char *directory = library_directory(error);
    if (!directory)
        return false;
    bool is_set = preload(directory, "", "", error) &&
                  (!wrapper || preload(directory, "-mpi-", wrapper->name, error)) &&
                  preload_switched(settings, directory, error);
    hand_over(settings);
    reassure_sanitizer();
    offer_module("CUDA_INJECTION64_PATH", directory, CUDA_MODULE);
    offer_module("NVTX_INJECTION64_PATH", directory, NVTX_MODULE);
    offer_module("ACC_PROFLIB", directory, OPENACC_MODULE);
    free(directory);
    return is_set;
}

static void ignore(const char *)
{
}

/* The options are in the environment by now. The program's runtime is the one to complain. */
static const struct settings *settle(struct settings *settings)
{
    struct complaints complaints = {.say = ignore};
    const char *path = getenv(SETTINGS_FILE_VARIABLE);
    settings_set_defaults(settings);
    if (path && *path)
        settings_read_file(settings, path, &complaints);
    settings_read_environment(settings, environ, &complaints);
    return settings;
}

int command_run(int argc, char **argv)
{
    struct request request = {};
    struct program program = {};
    const struct wrapper *wrapper;
    struct error error;
    if (parse(&request, argc, argv, &error) && !request.wants_help &&
        program_inspect(&program, argv[optind], &error) &&
        choose_wrapper(&request, &program, &wrapper, &error) &&
        preload_all(settle(&request.settings), wrapper, &error)) {
        execvp(program.path, argv + optind);
        fail(&error, "cannot run %s: %m", program.path);
    }
    program_free(&program);
    if (!request.wants_help)
        say(error.text);
    return request.wants_help ? EXIT_FINE : EXIT_CANNOT;
}
