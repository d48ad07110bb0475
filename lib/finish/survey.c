#include "finish/survey.h"

#include "base/memory.h"
#include "base/order.h"
#include "finish/conversion.h"
#include "finish/groups.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* An empty log is that of a process which has not joined yet, and will find the run closed. */
static bool is_begun_log(DIR *directory, const char *name, uint32_t *number)
{
    char *end;
    unsigned long parsed = strtoul(name, &end, 10);
    struct stat file;
    *number = (uint32_t)parsed;
    int descriptor = dirfd(directory);
    return end != name && parsed < UINT32_MAX && strcmp(end, ".log") == 0 && descriptor >= 0 &&
           fstatat(descriptor, name, &file, 0) == 0 && file.st_size > 0;
}

void survey_take(struct survey *survey, const char *journal_directory)
{
    *survey = (struct survey){};
    DIR *directory = opendir(journal_directory);
    if (!directory)
        return;
    uint32_t number;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (is_begun_log(directory, entry->d_name, &number))
            *APPEND(survey->numbers, survey->count) = number;
    closedir(directory);
    if (survey->count)
        qsort(survey->numbers, survey->count, sizeof *survey->numbers, compare_u32);
}

void survey_free(struct survey *survey)
{
    free(survey->numbers);
}

static enum writer_state state_of(const char *journal_directory, uint32_t number,
                                  struct journal_identity *identity)
{
    char *parts = format_text("%s/" JOURNAL_PARTS, journal_directory);
    bool has_part = group_exists(parts, 0, number);
    free(parts);
    /* An unreadable log is never deleted, so its writer need not be waited for. */
    if (has_part || !log_identify(journal_directory, number, identity, &(struct error){}))
        return WRITER_GONE;
    enum writer_state writer;
    int live = live_open(journal_directory, identity, &writer);
    if (live >= 0)
        close(live);
    return writer;
}

enum writer_state survey_find_writer(const struct survey *survey, const char *journal_directory,
                                     uint32_t self, bool prefers_alive,
                                     struct journal_identity *found)
{
    enum writer_state result = WRITER_GONE;
    for (uint32_t i = 0; i < survey->count; i++) {
        struct journal_identity identity;
        enum writer_state state = survey->numbers[i] == self
                                      ? WRITER_GONE
                                      : state_of(journal_directory, survey->numbers[i], &identity);
        if (state == WRITER_GONE)
            continue;
        *found = identity;
        result = state;
        if (state == WRITER_ALIVE || !prefers_alive)
            break;
    }
    return result;
}

uint32_t survey_missing_ranks(const struct survey *survey, uint32_t ranks)
{
    uint32_t present = 0;
    while (present < survey->count && survey->numbers[present] < ranks)
        present++;
    return ranks - present;
}
