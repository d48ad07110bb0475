/* Looks up this program's own functions. */
#include "symbols/symbols.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#define SELF "/proc/self/exe"

/* Four bytes of function for each name, so that no compiler decides what is cloned or aliased. */
#define FUNCTION(name) ".type " name ", %function\n.size " name ", 4\n" name ":\n"
#define BODY ".zero 4\n"

/* clang-format off */
__asm__(".pushsection .text\n.globl samples, whole, plain, __plain\n.hidden samples\nsamples:\n"
        FUNCTION("whole.part.0") BODY
        FUNCTION("whole") BODY
        FUNCTION("gone.isra.0") BODY
        FUNCTION("gone.constprop.1") BODY
        FUNCTION("twin.lto_priv.0") BODY
        FUNCTION("twin.lto_priv.1") BODY
        FUNCTION("twin.lto_priv.1.cold") BODY
        FUNCTION("a_local") FUNCTION("__plain") FUNCTION("plain") BODY
        BODY
        ".popsection");
/* clang-format on */

enum sample { PART, WHOLE, ISRA, CONSTPROP, TWIN_0, TWIN_1, TWIN_1_COLD, ALIASES, GAP };

extern const char samples[][4];

static uint64_t offset_of(const void *address)
{
    return (uintptr_t)address - _r_debug.r_map->l_addr;
}

static void expect(struct symbols *symbols, const void *address, const char *name,
                   const void *function)
{
    struct symbol symbol;
    assert_true(symbols_find(symbols, offset_of(address), &symbol));
    assert_string_equal(symbol.name, name);
    assert_string_equal(symbol.mangled, name);
    assert_int_equal(symbol.offset, offset_of(function));
}

static void clones_read_as_their_function(void **state)
{
    expect(*state, samples[PART], "whole", samples[WHOLE]);
    expect(*state, samples[ISRA], "gone", samples[ISRA]);
    expect(*state, samples[CONSTPROP], "gone", samples[ISRA]);
}

static void renamed_statics_stay_distinct(void **state)
{
    expect(*state, samples[TWIN_0], "twin", samples[TWIN_0]);
    expect(*state, samples[TWIN_1], "twin", samples[TWIN_1]);
    expect(*state, samples[TWIN_1_COLD], "twin", samples[TWIN_1]);
}

static void the_public_alias_covers_its_bytes_and_no_more(void **state)
{
    expect(*state, samples[ALIASES], "plain", samples[ALIASES]);
    expect(*state, &samples[ALIASES][3], "plain", samples[ALIASES]);
    struct symbol symbol;
    assert_false(symbols_find(*state, offset_of(samples[GAP]), &symbol));
    assert_false(symbols_find(*state, 0, &symbol));
    assert_false(symbols_find(*state, UINT64_MAX, &symbol));
}

/* Its name needs more stack from the demangler than the thread below has. */
#define TIMES_8(text) text text text text text text text text
static void *find_self(void *symbols) __asm__("_Z4self" TIMES_8(TIMES_8(TIMES_8("Di"))));

static void *find_self(void *symbols)
{
    struct symbol symbol;
    return symbols_find(symbols, offset_of(find_self), &symbol) ? (void *)symbol.name : NULL;
}

static void a_small_stack_is_enough(void **state)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
    pthread_t thread;
    void *name;
    assert_int_equal(pthread_create(&thread, &attributes, find_self, *state), 0);
    pthread_join(thread, &name);
    pthread_attr_destroy(&attributes);
    assert_non_null(name);
    assert_memory_equal(name, "self(char32_t, ", 15);
}

static void no_descriptor_stays_open(void **)
{
    int lowest_free = open(SELF, O_RDONLY | O_CLOEXEC);
    close(lowest_free);
    struct error error;
    struct symbols *symbols = symbols_open(SELF, NULL, 0, &error);
    assert_non_null(find_self(symbols));
    assert_int_equal(fcntl(lowest_free, F_GETFD), -1);
    symbols_close(symbols);
}

static __attribute__((noinline)) uint64_t return_offset(void)
{
    __asm__ volatile("");
    return offset_of(__builtin_return_address(0));
}

static inline __attribute__((always_inline)) uint64_t inlined_caller(uint32_t *line)
{
    return *line = __LINE__, return_offset();
}

static void expect_call(struct symbols *symbols, uint64_t offset, const char *name, uint32_t line)
{
    struct symbol symbol;
    assert_true(symbols_find_call(symbols, offset, &symbol));
    if (!*symbol.file)
        skip(); /* built without -g */
    assert_string_equal(symbol.name, name);
    assert_string_equal(basename(symbol.file), "symbols.c");
    assert_int_equal(symbol.line, line);
}

static void a_call_has_its_own_line_and_its_inlined_caller(void **state)
{
    expect_call(*state, return_offset(), __func__, __LINE__);
    uint32_t line;
    uint64_t offset = inlined_caller(&line);
    expect_call(*state, offset, "inlined_caller", line);
    assert_false(symbols_find_call(*state, 0, &(struct symbol){}));
}

static void expect_refusal(const char *path, size_t build_id_size, const char *cause)
{
    static const uint8_t build_id[20];
    struct error error;
    assert_null(symbols_open(path, build_id, build_id_size, &error));
    assert_non_null(strstr(error.text, path));
    assert_non_null(strstr(error.text, cause));
}

static void refusals_name_the_file_and_the_cause(void **)
{
    expect_refusal(SELF, 20, "build id");
    expect_refusal("no-such-file", 0, "No such file");
    expect_refusal("/proc/self/cmdline", 0, "as an executable");
    expect_refusal(".", 0, "as an executable");
}

static int open_self(void **state)
{
    struct error error;
    *state = symbols_open(SELF, NULL, 0, &error);
    return !*state;
}

static int close_self(void **state)
{
    symbols_close(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clones_read_as_their_function),
        cmocka_unit_test(renamed_statics_stay_distinct),
        cmocka_unit_test(the_public_alias_covers_its_bytes_and_no_more),
        cmocka_unit_test(a_small_stack_is_enough),
        cmocka_unit_test(no_descriptor_stays_open),
        cmocka_unit_test(a_call_has_its_own_line_and_its_inlined_caller),
        cmocka_unit_test(refusals_name_the_file_and_the_cause),
    };
    return cmocka_run_group_tests(tests, open_self, close_self);
}
