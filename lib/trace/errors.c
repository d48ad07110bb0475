#include "trace/errors.h"

#include <otf2/otf2.h>
#include <stdio.h>

static thread_local char first_error[512];
static thread_local bool have_error;

static OTF2_ErrorCode keep_first(void *, const char *, uint64_t, const char *, OTF2_ErrorCode code,
                                 const char *format, va_list arguments)
{
    if (have_error || code == OTF2_WARNING || code == OTF2_DEPRECATED)
        return code;
    char detail[400] = "";
    if (format)
        vsnprintf(detail, sizeof detail, format, arguments);
    snprintf(first_error, sizeof first_error, *detail ? "%s (%s)" : "%s%s",
             OTF2_Error_GetDescription(code), detail);
    have_error = true;
    return code;
}

void trace_capture_errors(void)
{
    OTF2_Error_RegisterCallback(keep_first, NULL);
}

const char *trace_last_error(void)
{
    const char *text = have_error ? first_error : "libotf2 gave no reason";
    trace_forget_error();
    return text;
}

bool trace_has_error(void)
{
    return have_error;
}

void trace_forget_error(void)
{
    have_error = false;
}
