/* The input is the size of N.log in 4 bytes, then N.log, then N.live less its identity. */
#include "base/files.h"
#include "base/memory.h"
#include "finish/assemble.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char directory[] = "/tmp/fuzz-journal-XXXXXX";

static void remove_directory(void)
{
    remove_tree(directory);
}

static FILE *create(const char *name)
{
    char *path = format_text("%s/%s", directory, name);
    FILE *file = must(fopen(path, "w"));
    free(path);
    return file;
}

static void write_journal(const uint8_t *log, size_t log_size, size_t size)
{
    struct journal_identity identity;
    memcpy(&identity, log, sizeof identity);
    /* These two would only make the run large, or point outside the directory. */
    identity.ranks %= 8;
    identity.local_path[0] = '\0';
    FILE *files[] = {create("0.log"), create("0.live")};
    for (int i = 0; i < 2; i++)
        fwrite(&identity, sizeof identity, 1, files[i]);
    fwrite(log + sizeof identity, 1, log_size - sizeof identity, files[0]);
    fwrite(log + log_size, 1, size - log_size, files[1]);
    for (int i = 0; i < 2; i++)
        fclose(files[i]);
}

/* Whatever is made of a journal must be a profile that reads back. */
static void check_profile(const char *result)
{
    char *path = format_text("%s/" RESULT_PROFILE, result);
    struct profile profile = {};
    struct error error;
    if (!profile_read(&profile, path, &error)) {
        fprintf(stderr, "%s\n", error.text);
        abort();
    }
    profile_free(&profile);
    free(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static char *result;
    if (!result) {
        result = format_text("%s/result", (char *)must(mkdtemp(directory)));
        atexit(remove_directory);
    }
    uint32_t log_size = 0;
    if (size >= sizeof log_size)
        memcpy(&log_size, data, sizeof log_size);
    if (log_size < sizeof(struct journal_identity) || log_size > size - sizeof log_size)
        return 0;
    write_journal(data + sizeof log_size, log_size, size - sizeof log_size);

    mkdir(result, 0777);
    struct survey survey = {&(uint32_t){}, 1};
    struct part run;
    if (assemble(&(struct assembly){directory, &survey, result, true}, &run, &(struct error){}))
        check_profile(result);
    part_free(&run);
    remove_tree(result);
    return 0;
}
