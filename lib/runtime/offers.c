#include "runtime/offers.h"

#include "base/memory.h"
#include "config/options.h"
#include "runtime/preload.h"
#include "runtime/process.h"
#include "runtime/system.h"
#include "runtime/wrapper.h"

static void (*waiting[OPTION_COUNT])(void);
static bool was_offered[OPTION_COUNT];

static bool is_on(enum option_number option)
{
    return *((const setting_BOOL *)&settings + option_rows[option].offset);
}

void offers_switch_on(void)
{
    for (enum option_number option = 0; option < OPTION_COUNT; option++) {
        void (*switch_on)(void) = __atomic_exchange_n(&waiting[option], NULL, __ATOMIC_SEQ_CST);
        if (switch_on && is_on(option))
            switch_on();
    }
}

void furrow_wrapper_offer(enum option_number option, void (*switch_on)(void))
{
    struct shield shield;
    shield_raise(&shield);
    was_offered[option] = true;
    __atomic_store_n(&waiting[option], switch_on, __ATOMIC_SEQ_CST);
    if (furrow_wrapper_has_started())
        offers_switch_on();
    shield_lower(&shield);
}

bool furrow_wrapper_start_for(enum option_number option)
{
    return (furrow_wrapper_has_started() || preload_standing() != STANDING_GUEST) &&
           process_is_recording() && is_on(option);
}

void offers_explain_absent(void)
{
    static const enum option_number asked[] = {OPTION_io, OPTION_memory, OPTION_locks};
    for (size_t i = 0; i < COUNT_OF(asked); i++) {
        const char *key = option_rows[asked[i]].key;
        if (is_on(asked[i]) && !was_offered[asked[i]])
            say("%s is on, but its wrappers were not in the program: start it with `furrow run "
                "--%s --`, or link it with `pkg-config --libs furrow-%s`",
                key, key, key);
    }
}
