/* Between the report's engine, its views and its formats. */
#ifndef FURROW_REPORT_WRITER_H
#define FURROW_REPORT_WRITER_H

#include "base/text.h"
#include "report/quantities.h"
#include "report/sheet.h"

#define LABEL_WIDTH 11
#define LEAST_NAME_WIDTH 16
#define NOT_A_RANK UINT32_MAX
#define PHRASE_SIZE 96
#define PHRASE ((char[PHRASE_SIZE]){})

/* A selected thread. */
struct member {
    const struct profile_process *process;
    const struct profile_thread *thread;
    uint32_t rank_position; /* in the report's ranks, or NOT_A_RANK */
};

struct report {
    FILE *out;
    const struct profile *profile;
    struct report_options options; /* with the default views filled in */
    bool overview;                 /* the default text, which is kept short */
    const struct profile_process **processes;
    uint32_t process_count;
    const struct profile_process **ranks; /* those of the processes that are a job's ranks */
    uint32_t rank_count;
    struct member *members; /* in the order of their processes */
    uint32_t member_count;
    uint32_t muted_count; /* regions that any of them muted */
    struct quantities quantities;
    struct sort sort;
    bool has_text; /* something has been written, which a blank line must follow */
    char **places; /* by region: what tells it from others of its name, or NULL */
    bool *matches; /* by region: whether the selection has its name */
    bool *callees; /* by region: whether its callers are wanted */
};

/* The tables of calls of one thread, or of all selected threads merged. */
struct section {
    uint32_t index;
    const struct member *member; /* NULL if merged */
    uint64_t time_ns;
};

struct writer {
    void (*begin)(struct report *);                                 /* includes the summary */
    void (*begin_section)(struct report *, const struct section *); /* may be NULL */
    void (*sheet)(struct report *, const struct sheet *);
    const char *sections_begin, *section_end, *sections_end, *end;
};

extern const struct writer text_writer, json_writer, csv_writer;

/* Also frees the sheet. */
void write_sheet(struct report *report, struct sheet *sheet);

/* The views. Each makes sheets, whatever the format. */
struct paths;
void write_calls(struct report *report, const struct paths *paths, enum report_view view);
void write_balance(struct report *report);
void write_sites(struct report *report);
void write_message_sizes(struct report *report);
void write_matrix(struct report *report);

/* A format of its own, which has no views. */
void write_filter(const struct report *report);

/* How many rows to show: as the options say, else `in_overview` there, else 0 for all. */
uint32_t choose_top(const struct report *report, uint32_t in_overview);

/* By region, whether the process of any of these muted it; NULL if none did. */
bool *find_muted(const struct profile *profile, const struct member *members, uint32_t count);

static inline bool is_rank(const struct profile *profile, const struct profile_process *process)
{
    return profile->ranks > 1 && process->number < profile->ranks;
}

static inline const char *process_noun(const struct report *report,
                                       const struct profile_process *process)
{
    return is_rank(report->profile, process) ? "rank" : "process";
}

static inline bool has_call_views(const struct report *report)
{
    const bool *views = report->options.views;
    return views[VIEW_FLAT] || views[VIEW_TREE] || views[VIEW_CALLERS];
}

static inline bool has_ending_code(const struct profile_process *process)
{
    return process->ending == ENDING_EXIT || process->ending == ENDING_SIGNAL;
}

struct totals {
    uint64_t calls, time_ns;
};

struct totals thread_totals(const struct profile_thread *thread);

/* Of the selected threads of one process. */
struct totals process_totals(const struct report *report, const struct profile_process *process);

/* From the first selected process's start to the last one's end. */
struct period {
    uint64_t start_ns, end_ns;
};

struct period period_of_run(const struct report *report);

/* For the caller to free. The start is in UTC, by strftime(), and "" if unknown. */
char *format_start(const struct report *report, const char *format);
char *describe_ending(const struct profile_process *process);

/* The parts of the text format. */
void write_summary(const struct report *report);
void write_muting(const struct report *report);
void write_stacks(const struct report *report);
void write_text_sheet(struct report *report, const struct sheet *sheet);

/* A blank line, unless this is the start. */
void begin_block(struct report *report);

/* A cell of JSON or CSV, which must be known. */
void write_value(FILE *out, const struct column *column, uint32_t row, enum text_style style);

/* Escapes and wraps the text, beside `label`, which takes `indent` columns. */
void write_paragraph(const struct report *report, const char *label, size_t indent,
                     const char *format, ...) __attribute__((format(printf, 4, 5)));

/* A line of the summary, unless the text is "". Frees the text. */
void write_if_known(const struct report *report, const char *label, char *text);

/* "1,200 calls"; and "process 3, thread 1" with the process only if the run has several. */
char *format_counted(char buffer[PHRASE_SIZE], uint64_t count, const char *one, const char *many);
char *format_member(char buffer[PHRASE_SIZE], const struct report *report,
                    const struct member *member);

#endif
