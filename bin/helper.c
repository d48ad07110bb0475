/* furrow-helper: the runtime's work that needs a heap or a large library. Only the runtime starts
 * it, with every signal blocked. */
#include "base/error.h"
#include "config/settings.h"
#include "finish/conversion.h"
#include "finish/finish.h"
#include "finish/mirror.h"
#include "finish/sampler.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void say(const char *sentence)
{
    fprintf(stderr, "furrow: %s\n", sentence);
}

static bool pass_on_settings(const char *path)
{
    static struct settings settings;
    struct complaints complaints = {.say = say};
    settings_set_defaults(&settings);
    settings_read_file(&settings, path, &complaints);
    fwrite(&settings, sizeof settings, 1, stdout);
    fwrite(&complaints.count, sizeof complaints.count, 1, stdout);
    return fflush(stdout) == 0;
}

/* The program may have closed the descriptor that messages go to: no file must take its place. */
static void fill_standard_descriptors(void)
{
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

/* Ctrl-C may end a long finish; the journal is then still there. */
static void allow_interrupt(void)
{
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigprocmask(SIG_UNBLOCK, &interrupt, NULL);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "settings") == 0)
        return pass_on_settings(argv[2]) ? EXIT_FINE : EXIT_CANNOT;

    fill_standard_descriptors();
    struct error error = {"this program is for Furrow's own use; see furrow --help"};
    uint32_t number = argc >= 4 ? (uint32_t)strtoul(argv[3], NULL, 10) : 0;
    bool done = false;
    if (argc >= 4 && strcmp(argv[1], "mirror") == 0) {
        done = mirror_start(argv[2], number, &error);
    } else if (argc == 5 && strcmp(argv[1], "monitor") == 0) {
        done = sampler_run(argv[2], number, strtoull(argv[4], NULL, 10), &error);
    } else if (argc >= 4 && strcmp(argv[1], "share") == 0) {
        done = share_definitions(argv[2], number, &error);
    } else if (argc >= 4 && strcmp(argv[1], "finish") == 0) {
        allow_interrupt();
        done = finish_process(argv[2], number, argc > 4, &error);
    } else if (argc >= 4 && strcmp(argv[1], "succeed") == 0) {
        allow_interrupt();
        done = finish_after_exec(argv[2], number, argc > 4, &error);
    }
    if (!done)
        say(error.text);
    return done ? EXIT_FINE : EXIT_CANNOT;
}
