/* The command line of the commands that read a run. */
#ifndef FURROW_BIN_ARGUMENTS_H
#define FURROW_BIN_ARGUMENTS_H

#include "report/selection.h"

#include <getopt.h>

/* The options that fill a struct selection, and --help. A command's own start at OPTION_OWN. */
enum { OPTION_PROCESS = 256, OPTION_THREAD, OPTION_MATCH, OPTION_DEPTH, OPTION_OWN };

/* clang-format off */
#define COMMON_OPTIONS                                    \
    {"process", required_argument, NULL, OPTION_PROCESS}, \
    {"thread", required_argument, NULL, OPTION_THREAD},   \
    {"match", required_argument, NULL, OPTION_MATCH},     \
    {"depth", required_argument, NULL, OPTION_DEPTH},     \
    {"help", no_argument, NULL, 'h'},                     \
    {}
/* clang-format on */

/* An option as the user gave it. */
struct argument {
    int id;
    const char *name, *value;
    struct error *error;
};

struct run_command {
    const char *usage;
    const struct option *options; /* ended by COMMON_OPTIONS */
    bool (*take)(void *request, const struct argument *argument);
    bool (*run)(void *request, const char *path, struct error *error);
};

/* Parses, runs, reports any failure, and frees the selection. Returns the exit status. */
int run_command_line(const struct run_command *command, void *request, struct selection *selection,
                     int argc, char **argv);

/* The same for a command that can also take more than one run. */
typedef bool several_runs(void *request, char *const *paths, uint32_t count, struct error *error);
int run_command_line_of_several(const struct run_command *command, several_runs *run_several,
                                void *request, struct selection *selection, int argc, char **argv);

/* Always false: explains why getopt_long() has returned `id`, which is '?' or ':'. */
bool reject_option(const struct option *options, int id, char **argv, struct error *error);

/* Always false: says what the option takes instead. */
bool reject_value(const struct argument *argument, const char *expected);

bool take_count(const struct argument *argument, uint32_t least, uint32_t *count);
bool take_list(const struct argument *argument, struct number_set *set);
bool take_width(const struct argument *argument, uint32_t *width);

/* `most` is 100 or INFINITY. */
bool take_percent(const struct argument *argument, double most, double *percent);

/* The terminal's, if there is one. */
uint32_t default_width(void);

/* `words` is as "text|json|csv"; `index` counts from 0. */
bool take_word(const struct argument *argument, const char *words, unsigned *index);

#endif
