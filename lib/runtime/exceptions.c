/* Under clang an exception skips exit hooks, and a skipped function that was inlined leaves no
 * trace on the stack. But instrumentation takes its address, so it also has a copy of its own,
 * whose unwind tables say whether it cleans up or catches. Only in the shared library. */
#include "runtime/landing.h"
#include "runtime/unwind.h"

#include <dlfcn.h>
#include <string.h>
#include <unwind.h>

enum handling { HANDLES_NOTHING, CLEANS_UP, MAY_CATCH };

/* Where compilers put things in an entry of .eh_frame and in its parent, whose kind is "zPLR".
 * The parent's extra bytes end with the encodings of the table's address and of the function's. */
enum { FDE_PARENT = 4, FDE_TABLE_WIDTH = 16, FDE_TABLE = 17, CIE_KIND = 9, CIE_EXTRA_SIZE = 17 };
enum {
    ABSOLUTE_8_BYTES = 0x00,
    ABSOLUTE_4_BYTES = 0x03,
    RELATIVE_4_BYTES = 0x1b,
    RELATIVE_8_BYTES = 0x1c,
    ENCODED_ABSENT = 0xff
};

static THREAD_LOCAL uintptr_t landing_sp;

static intptr_t number_at(const unsigned char *bytes, size_t width)
{
    int32_t narrow;
    int64_t wide;
    memcpy(width == sizeof wide ? (void *)&wide : &narrow, bytes, width);
    return width == sizeof wide ? wide : narrow;
}

static enum handling handling_of(uintptr_t function)
{
    const unsigned char *fde = unwind_entry_of(function);
    if (!fde)
        return MAY_CATCH;
    const unsigned char *cie = fde + FDE_PARENT - number_at(fde + FDE_PARENT, 4);
    if (!strchr((const char *)cie + CIE_KIND, 'L'))
        return HANDLES_NOTHING;
    if (strcmp((const char *)cie + CIE_KIND, "zPLR") != 0)
        return MAY_CATCH;
    const unsigned char *encodings = cie + CIE_EXTRA_SIZE + cie[CIE_EXTRA_SIZE] - 1;
    bool is_relative = encodings[0] == RELATIVE_4_BYTES || encodings[0] == RELATIVE_8_BYTES;
    bool is_absolute = encodings[0] == ABSOLUTE_4_BYTES || encodings[0] == ABSOLUTE_8_BYTES;
    size_t width = encodings[0] == RELATIVE_8_BYTES || encodings[0] == ABSOLUTE_8_BYTES ? 8 : 4;
    if (!(is_relative || is_absolute) || encodings[1] != RELATIVE_4_BYTES ||
        fde[FDE_TABLE_WIDTH] != width)
        return MAY_CATCH;
    intptr_t place = number_at(fde + FDE_TABLE, width);
    if (!place)
        return HANDLES_NOTHING;
    const unsigned char *table =
        is_relative ? fde + FDE_TABLE + place : (const unsigned char *)place;
    /* Its second byte tells how the types of its catch clauses are stored. */
    return table[0] == ENCODED_ABSENT && table[1] == ENCODED_ABSENT ? CLEANS_UP : MAY_CATCH;
}

static bool may_clean_up(uintptr_t function)
{
    return handling_of(function) >= CLEANS_UP;
}

static bool may_catch(uintptr_t function)
{
    return handling_of(function) == MAY_CATCH;
}

/* The language's runtime calls this just before each landing, to clean up or to catch. */
EXPORT void _Unwind_SetIP(struct _Unwind_Context *context, _Unwind_Ptr landing_pad)
{
    static typeof(_Unwind_SetIP) *real;
    if (!OBSERVE(real))
        PUBLISH(real, (typeof(real))dlsym(RTLD_NEXT, "_Unwind_SetIP"));
    landing_sp = _Unwind_GetCFA(context);
    land_at(landing_sp, may_clean_up);
    real(context, landing_pad);
}

/* And this at the end of a catch block, when all cleaning up is over. */
EXPORT void _Unwind_DeleteException(struct _Unwind_Exception *exception)
{
    if (landing_sp)
        land_at(landing_sp, may_catch);
    landing_sp = 0;
    if (exception->exception_cleanup)
        exception->exception_cleanup(_URC_FOREIGN_EXCEPTION_CAUGHT, exception);
}
