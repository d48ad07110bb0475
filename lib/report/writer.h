/* Between the report's engine and its three formats. */
#ifndef FURROW_REPORT_WRITER_H
#define FURROW_REPORT_WRITER_H

#include "report/report.h"
#include "report/table.h"

#define PHRASE_SIZE 96
#define PHRASE ((char[PHRASE_SIZE]){0})

/* A selected thread. */
struct member {
    const struct profile_process *process;
    const struct profile_thread *thread;
};

struct report {
    FILE *out;
    const struct profile *profile;
    struct report_options options; /* with the default views filled in */
    bool overview;                 /* the default text, which is kept short */
    const struct profile_process **processes;
    uint32_t process_count;
    struct member *members;
    uint32_t member_count;
    char **places; /* by region: what tells it from others of its name, or NULL */
    bool *matches; /* by region: whether the selection has its name */
    bool *callees; /* by region: whether its callers are wanted */
};

/* The tables of one thread, or of all selected threads merged. */
struct section {
    uint32_t index;
    const struct member *members;
    uint32_t member_count;
    uint64_t time_ns; /* in the outermost calls: what percentages are of */
    bool folded;      /* the tree had direct recursion, and shows it as one row */
};

struct writer {
    void (*begin)(const struct report *);                                 /* includes the summary */
    void (*begin_section)(const struct report *, const struct section *); /* may be NULL */
    void (*table)(const struct report *, const struct section *, const struct table *);
    const char *section_end, *end;
};

extern const struct writer text_writer, json_writer, csv_writer;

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

/* The parts of the text format. */
void write_summary(const struct report *report);
void write_stacks(const struct report *report);

/* Escapes and wraps the text, beside `label`, which takes `indent` columns. */
void write_paragraph(const struct report *report, const char *label, size_t indent,
                     const char *format, ...) __attribute__((format(printf, 4, 5)));

/* "1,200 calls"; and "process 3, thread 1" with the process only if the run has several. */
char *format_counted(char buffer[PHRASE_SIZE], uint64_t count, const char *one, const char *many);
char *format_member(char buffer[PHRASE_SIZE], const struct report *report,
                    const struct member *member);

#endif
