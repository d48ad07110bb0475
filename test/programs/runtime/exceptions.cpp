#include "scenario.h"

#include <furrow.h>

NOINLINE void leaf()
{
    KEEP(0);
}

NOINLINE void large()
{
    char frame[20000];
    KEEP(frame);
    leaf();
}

NOINLINE void thrower()
{
    FURROW_SCOPE("doomed");
    throw 1;
}

NOINLINE void middle()
{
    large();
    thrower();
}

NOINLINE void catches_and_returns()
{
    try {
        middle();
    } catch (int) {
    }
}

void catches()
{
    for (int i = 0; i < 3; i++) {
        try {
            FURROW_SCOPE("attempt");
            middle();
        } catch (int) {
            large();
        }
    }
    catches_and_returns();
    puts(furrow_get_stack());
}

inline __attribute__((always_inline)) void inlined_thrower(int value)
{
    if (value % 2 == 0)
        throw value;
}

inline __attribute__((always_inline)) void inlined_catcher(int value)
{
    try {
        inlined_thrower(value);
    } catch (int) {
    }
    leaf();
}

struct Guard {
    UNSEEN ~Guard()
    {
        leaf();
    }
};

inline __attribute__((always_inline)) void inlined_with_guard(int value)
{
    Guard guard;
    inlined_thrower(value);
}

NOINLINE void catches_inlined()
{
    for (int i = 0; i < 4; i++) {
        try {
            inlined_thrower(i);
        } catch (int) {
        }
        large();
        inlined_catcher(i);
        try {
            inlined_with_guard(i);
        } catch (int) {
        }
        leaf();
    }
}

int main(int argc, char **argv)
{
    number_argument(argc, argv, 0);
    SCENARIO(catches);
    SCENARIO(catches_inlined);
}
