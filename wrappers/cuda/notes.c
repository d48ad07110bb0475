#include "notes.h"

#include "journal/gpu.h"
#include "runtime/wrapper.h"

#include <stdarg.h>
#include <stdio.h>

void note_missing_work(const char *format, ...)
{
    struct journal_gpu_note note = {{GPU_FACT_NOTE, 0}, ""};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note.reason, sizeof note.reason, format, arguments);
    va_end(arguments);
    furrow_wrapper_define(DEFINITION_GPU, &note, sizeof note);
}

const char *result_name(CUptiResult result)
{
    const char *name;
    return cuptiGetResultString(result, &name) == CUPTI_SUCCESS ? name : "an unknown error";
}
