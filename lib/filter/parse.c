#include "filter/parse.h"

#include "config/options.h"
#include "config/spelling.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLANKS " \t\f\v\r\n"

enum { LARGEST_FILE = 256 << 20 };

enum word {
    FILES_BEGIN,
    FILES_END,
    REGIONS_BEGIN,
    REGIONS_END,
    EXCLUDE,
    INCLUDE,
    MANGLED,
    DEMANGLED,
    PATTERN
};

static const char *const keywords[PATTERN] = {"SCOREP_FILE_NAMES_BEGIN",
                                              "SCOREP_FILE_NAMES_END",
                                              "SCOREP_REGION_NAMES_BEGIN",
                                              "SCOREP_REGION_NAMES_END",
                                              "EXCLUDE",
                                              "INCLUDE",
                                              "MANGLED",
                                              "DEMANGLED"};

struct parser {
    struct reading reading; /* its line is that of `word` */
    const char *word;
    size_t length;
    enum { OUTSIDE, IN_FILES, IN_REGIONS } block;
    struct rules *rules; /* NULL until the block's first INCLUDE or EXCLUDE */
    struct verdict verdict;
};

static struct parser parser_at(const char *text)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    return (struct parser){.reading.origin = {FROM_FILE, 1}, .word = text};
}

/* False at the end. A backslash takes the next character into the word, unless the line ends. */
static bool next_word(struct parser *parser)
{
    const char *at = parser->word + parser->length;
    while (*at && strchr("#" BLANKS, *at)) {
        parser->reading.origin.line += at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
        at += *at == '#' ? strcspn(at, "\r\n") : 1;
    }
    parser->word = at;
    while (!strchr("#" BLANKS, *at))
        at += at[0] == '\\' && !strchr("\r\n", at[1]) ? 2 : 1;
    parser->length = (size_t)(at - parser->word);
    return parser->length > 0;
}

static enum word classify(const struct parser *parser)
{
    enum word word = 0;
    while (word < PATTERN && (strncmp(parser->word, keywords[word], parser->length) != 0 ||
                              keywords[word][parser->length]))
        word++;
    return word;
}

static const char *copy_word(const struct parser *parser, struct short_text *scratch)
{
    snprintf(scratch->text, sizeof scratch->text, "%.*s", (int)parser->length, parser->word);
    return scratch->text;
}

static const char *nearest_keyword(const struct parser *parser)
{
    struct short_text word;
    struct guess guess = {.word = copy_word(parser, &word)};
    for (enum word keyword = 0; keyword < PATTERN; keyword++)
        guess_consider(&guess, keywords[keyword]);
    return guess.nearest;
}

static enum filter_outcome refuse(const struct parser *parser, const char *problem,
                                  const char *more)
{
    struct short_text word, shown;
    complain(&parser->reading, "\"%s\" %s%s; the filter file is ignored",
             excerpt(copy_word(parser, &word), &shown), problem, more);
    return FILTER_WRONG;
}

static enum filter_outcome refuse_misplaced(const struct parser *parser, enum word word)
{
    const char *nearest = word == PATTERN ? nearest_keyword(parser) : NULL;
    if (nearest)
        return refuse(parser, "is no keyword, but is near to ", nearest);
    if (parser->block == OUTSIDE)
        return refuse(parser, "needs SCOREP_REGION_NAMES_BEGIN or SCOREP_FILE_NAMES_BEGIN",
                      " before it");
    if (word <= REGIONS_END)
        return refuse(parser, "is inside a block that needs ",
                      keywords[parser->block == IN_FILES ? FILES_END : REGIONS_END]);
    if (parser->block == IN_FILES && word != PATTERN)
        return refuse(parser, "is for region names, not for files", "");
    return refuse(parser, "needs INCLUDE or EXCLUDE", " before it");
}

static bool may_stand_here(const struct parser *parser, enum word word)
{
    switch (word) {
    case FILES_BEGIN:
    case REGIONS_BEGIN:
        return parser->block == OUTSIDE;
    case FILES_END:
        return parser->block == IN_FILES;
    case REGIONS_END:
        return parser->block == IN_REGIONS;
    case EXCLUDE:
    case INCLUDE:
        return parser->block != OUTSIDE;
    case MANGLED:
    case DEMANGLED:
        return parser->block == IN_REGIONS && parser->rules;
    default:
        return parser->rules;
    }
}

static enum filter_outcome take_pattern(struct parser *parser)
{
    size_t backslashes = 0;
    while (backslashes < parser->length && parser->word[parser->length - 1 - backslashes] == '\\')
        backslashes++;
    if (backslashes % 2)
        return refuse(parser, "ends its line with a backslash", ", and a rule goes on without one");
    /* A misspelt end would otherwise pass for a pattern. */
    const char *nearest = strncmp(parser->word, "SCOREP_", 7) == 0 ? nearest_keyword(parser) : NULL;
    if (nearest && strchr(nearest, '_'))
        return refuse_misplaced(parser, PATTERN);
    parser->verdict.rank++;
    return rules_add(parser->rules, parser->word, parser->length, parser->verdict)
               ? FILTER_READ
               : FILTER_NO_MEMORY;
}

static enum filter_outcome take_word(struct parser *parser, struct filter_file *file)
{
    enum word word = classify(parser);
    if (!may_stand_here(parser, word))
        return refuse_misplaced(parser, word);
    if (word == PATTERN)
        return take_pattern(parser);
    if (word <= REGIONS_END) {
        parser->block = word == FILES_BEGIN     ? IN_FILES
                        : word == REGIONS_BEGIN ? IN_REGIONS
                                                : OUTSIDE;
        parser->rules = NULL;
    } else if (word <= INCLUDE) {
        parser->verdict.excludes = word == EXCLUDE;
        parser->rules = parser->block == IN_FILES ? &file->files : &file->names;
    } else {
        parser->rules = word == MANGLED ? &file->mangled : &file->names;
    }
    return FILTER_READ;
}

enum filter_outcome filter_file_parse(struct filter_file *file, const char *path, const char *text,
                                      size_t size, struct complaints *complaints)
{
    struct parser parser = parser_at(text);
    parser.reading.complaints = complaints;
    parser.reading.place = path;
    if (strlen(text) < size) {
        complain(&parser.reading, "this is UTF-16 or not text at all; save the filter as UTF-8");
        return FILTER_WRONG;
    }
    enum filter_outcome outcome = FILTER_READ;
    while (outcome == FILTER_READ && next_word(&parser))
        outcome = take_word(&parser, file);
    if (outcome != FILTER_READ)
        filter_file_free(file);
    return outcome;
}

struct content {
    char *text; /* NULL if it could not be read */
    size_t size;
    const char *problem; /* NULL if only memory ran out */
};

static struct content read_open_file(int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return (struct content){.problem = "not a regular file"};
    if (status.st_size > LARGEST_FILE)
        return (struct content){.problem = "it is larger than 256 MiB"};
    char *text = calloc((size_t)status.st_size + 1, 1);
    size_t size = 0;
    ssize_t more = 0;
    while (text && (more = read(descriptor, text + size, (size_t)status.st_size - size)) > 0)
        size += (size_t)more;
    if (more == 0)
        return (struct content){text, size, NULL};
    free(text);
    return (struct content){.problem = strerror(errno)};
}

/* Not file_read(), which exits when memory runs out. */
static struct content read_content(const char *path)
{
    /* Opening a FIFO would otherwise wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return (struct content){.problem = strerror(errno)};
    struct content content = read_open_file(descriptor);
    close(descriptor);
    return content;
}

enum filter_outcome filter_file_read(struct filter_file *file, const char *path,
                                     struct complaints *complaints)
{
    struct content content = read_content(path);
    if (content.problem)
        complain(&(struct reading){.complaints = complaints, .place = path},
                 "cannot read the filter file: %s", content.problem);
    if (!content.text)
        return content.problem ? FILTER_UNREADABLE : FILTER_NO_MEMORY;
    enum filter_outcome outcome =
        filter_file_parse(file, path, content.text, content.size, complaints);
    free(content.text);
    return outcome;
}

bool is_filter_file(const char *path)
{
    char *text = read_content(path).text;
    struct parser parser = parser_at(text ? text : "");
    bool is = next_word(&parser) && !strchr("{\"'/", *parser.word) && nearest_keyword(&parser);
    free(text);
    return is;
}

void filter_file_free(struct filter_file *file)
{
    rules_free(&file->files);
    rules_free(&file->names);
    rules_free(&file->mangled);
}
