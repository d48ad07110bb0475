#include "job.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Options whose value is the next word, which must not be taken for an input. */
static const char with_value[] =
    "-[oxIJLlDUABTuez] -M[FTQJ] -include -include-pch -imacros -isystem -iquote -idirafter "
    "-isysroot -iprefix -iwithprefix* -imultilib -aux-info -dumpbase -dumpbase-ext -dumpdir "
    "--param --sysroot -specs -wrapper -mllvm -module -module-dir -target -X*[!=] -arch -code "
    "-gencode -ccbin -odir --compiler-bindir --compiler-options --linker-options --generate-code "
    "--gpu-architecture --gpu-code --output-file --include-path --library --library-path";

static const char asking[] =
    "--version --help* --target-help -dumpversion -dumpfullversion -dumpmachine -dumpspecs "
    "-print-* --print-* -show -show-* -showme* --showme* -compile[-_]info -link[-_]info";
static const char preprocessing[] =
    "-E -M -MM -fsyntax-only --preprocess --generate-dependencies --generate-nonsystem-dep*";
static const char not_linking[] =
    "-[cSr] --compile --precompile --analyze -dc -dw -dlink -lib -ptx -cubin -fatbin -cuda "
    "-optix-ir -ltoir --device-c --device-w --device-link --lib --ptx --cubin --fatbin --cuda";
static const char choosing_target[] =
    "-m32 -mx32 -m64 -target --target=* -ccbin -ccbin=* --compiler-bindir*";
static const char offloading[] = "*.cu *.hip -xcuda -xhip -fopenmp-targets=* --offload-arch=*";

static const char sources[] =
    "*.[cCimM] *.cc *.cp *.cpp *.CPP *.cxx *.c++ *.cppm *.ii *.mm *.cu *.hip *.cuf *.CUF *.[fF] "
    "*.[fF][0-9][0-9] *.for *.FOR *.ftn *.FTN *.fpp *.FPP";
static const char headers[] = "*.[hH] *.hh *.hp *.hpp *.HPP *.hxx *.h++ *.tcc";

/* The files of autoconf, CMake and Meson. */
static const char self_tests[] =
    "conftest.* */conftest.* conftest */conftest *cmTC_* *CMake*CompilerId.* */meson-private/*";

struct reader {
    struct job *job;
    const char *language; /* of the last -x */
    bool has_link_input, stops_early, only_asks;
};

static void read_input(struct reader *reader, const char *word)
{
    bool by_name = strcmp(reader->language, "none") == 0;
    bool is_header = by_name ? is_one_of(word, headers) : is_one_of(reader->language, "*-header");
    bool is_source =
        by_name ? is_one_of(word, sources) : !is_one_of(reader->language, "assembler*");
    reader->job->has_source |= is_header || is_source;
    reader->has_link_input |= !is_header;
    if (is_one_of(word, "*.so *.so.*"))
        words_add(&reader->job->libraries, "%s", word);
    reader->job->has_openmp |= is_one_of(word, "*/libgomp.so* */libomp.so* */libiomp5.so*");
}

static void keep(struct words *words, const char *option, const char *value)
{
    words_add(words, "%s", option);
    if (value)
        words_add(words, "%s", value);
}

static void read_option(struct reader *reader, const char *option, const char *value)
{
    struct job *job = reader->job;
    bool stops_early = is_one_of(option, not_linking);
    if (option[1] == 'x') {
        reader->language = value ? value : option + 2;
        job->offloads |= is_one_of(reader->language, "cuda hip");
    } else if (is_one_of(option, choosing_target)) {
        keep(&job->target, option, value);
    } else if (!stops_early && is_one_of(option, "-[lL]* --library*")) {
        keep(&job->libraries, option, value);
        reader->has_link_input |= option[1] == 'l';
    }
    reader->stops_early |= stops_early;
    reader->only_asks |= is_one_of(option, asking);
    job->only_preprocesses |= is_one_of(option, preprocessing);
    job->is_static |= is_one_of(option, "-static --static -static-pie");
    job->has_openmp |=
        is_one_of(option, "-fopenmp -fopenmp=* -[qf]iopenmp -qopenmp -lgomp -lomp -liomp5");
    job->has_hooks |= is_one_of(option, "-finstrument-functions -finstrument-functions-[ao]*");
    job->is_self_test |= value && strcmp(option, "-o") == 0 && is_one_of(value, self_tests);
}

static void read_arguments(struct job *job, char *const *next)
{
    struct reader reader = {job, .language = "none"};
    for (; *next; next++) {
        const char *word = *next;
        job->offloads |= is_one_of(word, offloading);
        if (word[0] == '-' && word[1]) {
            bool has_value = next[1] && !strchr(word, '=') && is_one_of(word, with_value);
            read_option(&reader, word, has_value ? *++next : NULL);
        } else {
            read_input(&reader, word);
            job->is_self_test |= is_one_of(word, self_tests);
        }
    }
    job->has_source &= !reader.only_asks;
    job->links = reader.has_link_input && !reader.stops_early && !reader.only_asks &&
                 !job->only_preprocesses;
}

/* After a launcher comes a word that is neither an option nor an input file. */
static bool names_command(const char *word)
{
    if (strchr("-@", word[0]))
        return false;
    const char *slash = strrchr(word, '/');
    if (slash)
        return !is_one_of(slash, "*.[oasS] *.so *.so.*") && !is_one_of(word, sources) &&
               access(word, X_OK) == 0;
    return !strchr(word, '.') || (access(word, F_OK) != 0 && !is_one_of(word, sources));
}

void job_read(struct job *job, char *const *command)
{
    *job = (struct job){};
    do
        words_add(&job->compiler, "%s", *command++);
    while (*command && names_command(*command));
    job->arguments = command;

    /* Only to see into response files. expandargv() skips the first word, and makes a copy. */
    char **given = (char **)command - 1, **expanded = given;
    int count = countargv(given);
    expandargv(&count, &expanded);
    read_arguments(job, expanded + 1);
    if (expanded != given)
        freeargv(expanded);
}

void job_free(struct job *job)
{
    words_free(&job->compiler);
    words_free(&job->target);
    words_free(&job->libraries);
}
