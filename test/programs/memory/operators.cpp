/* Every form of new and delete, as a program and as a plugin. */
#include "runtime/scenario.h"

#include <new>
#include <string>
#include <vector>

static constexpr std::align_val_t wide{64};
static int handled;
static void *volatile kept;

#define FORM(name, call)         \
    NOINLINE static void *name() \
    {                            \
        void *block = call;      \
        KEEP(__COUNTER__);       \
        return block;            \
    }

FORM(plain, operator new(64))
FORM(array, operator new[](128))
FORM(quiet, operator new(192, std::nothrow))
FORM(quiet_array, operator new[](256, std::nothrow))
FORM(aligned, operator new(320, wide))
FORM(aligned_array, operator new[](384, wide))
FORM(quiet_aligned, operator new(448, wide, std::nothrow))
FORM(quiet_aligned_array, operator new[](512, wide, std::nothrow))

static void every_form()
{
    operator delete(plain());
    operator delete(plain(), 64);
    operator delete[](array());
    operator delete[](array(), 128);
    operator delete(quiet(), std::nothrow);
    operator delete[](quiet_array(), std::nothrow);
    operator delete(aligned(), wide);
    operator delete(aligned(), 320, wide);
    operator delete[](aligned_array(), wide);
    operator delete[](aligned_array(), 384, wide);
    operator delete(quiet_aligned(), wide, std::nothrow);
    operator delete[](quiet_aligned_array(), wide, std::nothrow);
    kept = array();
}

static void give_up_at_second_call()
{
    if (++handled == 2)
        std::set_new_handler(nullptr);
}

static void run_out()
{
    volatile size_t huge = size_t{1} << 60;
    CHECK(!(kept = operator new(huge, std::nothrow)));
    std::set_new_handler(give_up_at_second_call);
    try {
        kept = operator new[](huge);
    } catch (const std::bad_alloc &) {
        handled *= 10;
    }
    CHECK(handled == 20);
}

NOINLINE static void fill()
{
    std::vector<int> numbers;
    for (int i = 0; i < 1024; i++)
        numbers.push_back(i); /* the vector's line */ // NOLINT(performance-*): it is to grow
    KEEP(numbers.data());
}

extern "C" int run()
{
    run_out();
    every_form();
    fill();
    return 0;
}

int main()
{
    return run();
}
