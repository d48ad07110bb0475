/* Any bytes, as a filter file and as a list of patterns. A file is either taken or complained of,
 * and the hashed rules must agree with trying every pattern in turn. */
#include "base/memory.h"
#include "filter/parse.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PATTERNS = 40, LONGEST_PATTERN = 24 };

static void require_no_escape_code(const char *sentence)
{
    if (strchr(sentence, '\033'))
        abort();
}

static void parse(const char *text, size_t size)
{
    struct filter_file file = {};
    struct complaints complaints = {.say = require_no_escape_code};
    bool is_read = filter_file_parse(&file, "fuzz.filter", text, size, &complaints) == FILTER_READ;
    if (complaints.count != !is_read || (!is_read && file.names.count))
        abort();
    filter_file_free(&file);
}

static void compare_with_fnmatch(char *text)
{
    char *patterns[MOST_PATTERNS];
    struct rules rules = {};
    uint32_t count = 0;
    while (text && count < MOST_PATTERNS) {
        char *pattern = strsep(&text, " \n");
        size_t length = strlen(pattern);
        if (length > 0 && length <= LONGEST_PATTERN && pattern[length - 1] != '\\') {
            patterns[count++] = pattern;
            rules_add(&rules, pattern, length, (struct verdict){.rank = count});
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t last = count;
        while (last > 0 && fnmatch(patterns[last - 1], patterns[i], 0) != 0)
            last--;
        struct verdict verdict = {};
        rules_match(&rules, patterns[i], &verdict);
        if (verdict.rank != last)
            abort();
    }
    rules_free(&rules);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = memcpy(allocate(size + 1, 1), data, size);
    parse(text, size);
    char *in_block = format_text("SCOREP_REGION_NAMES_BEGIN EXCLUDE %s", text);
    parse(in_block, strlen(in_block));
    compare_with_fnmatch(text);
    free(in_block);
    free(text);
    return 0;
}
