/* Whatever the reader accepts must also be safe to report on, in every format. */
#include "base/memory.h"
#include "profile/format.h"
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void report_in_every_format(const struct profile *profile)
{
    FILE *out = must(fopen("/dev/null", "we"));
    report_write_default(out, profile);
    for (enum report_format format = REPORT_TEXT; format <= REPORT_CSV; format++) {
        for (enum report_view view = 0; view < VIEW_COUNT; view++) {
            struct report_options options = REPORT_DEFAULTS;
            struct error error;
            options.format = format;
            options.views[view] = options.per_thread = true;
            options.callee = "f";
            options.width = 60;
            report_write(out, profile, &options, &error);
            options.per_thread = false;
            options.over_ranks = true;
            report_write(out, profile, &options, &error);
        }
    }
    struct report_options filter = {.format = REPORT_FILTER};
    report_write(out, profile, &filter, &(struct error){});
    fclose(out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = memcpy(allocate(size + 1, 1), data, size);
    struct profile profile;
    struct error error;
    if (profile_parse(&profile, text, size, &error))
        report_in_every_format(&profile);
    profile_free(&profile);
    free(text);
    return 0;
}
