#include "runtime/misuse.h"

#include "runtime/process.h"
#include "runtime/system.h"

#include <stdarg.h>
#include <stdio.h>

void warn_of_misuse(const char *format, ...)
{
    static bool has_warned;
    process_count_loss(LOSS_MISUSE);
    if (__atomic_test_and_set(&has_warned, __ATOMIC_RELAXED))
        return;
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    say("%s (further mistakes with regions are only counted)", text);
}
