/* What a compiler's command line asks for. */
#ifndef FURROW_BIN_WRAP_JOB_H
#define FURROW_BIN_WRAP_JOB_H

#include "words.h"

struct job {
    struct words compiler;  /* with any launcher before it, such as ccache */
    char *const *arguments; /* as given */
    struct words target;    /* the arguments that choose the processor or nvcc's host compiler */
    struct words libraries; /* those that name libraries or their directories */
    bool has_source;        /* other than assembly */
    bool only_preprocesses; /* or checks the syntax */
    bool links;             /* a program or a shared library */
    bool is_static, has_openmp;
    bool offloads;     /* as clang does when it compiles the same source for a device too */
    bool has_hooks;    /* the user has chosen the instrumentation */
    bool is_self_test; /* a build system is trying out the compiler */
};

void job_read(struct job *job, char *const *command);
void job_free(struct job *job);

#endif
