#include "base/files.h"
#include "base/memory.h"
#include "profile/call_tree.h"
#include "profile/fold.h"
#include "profile/format.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static uint32_t add_function(struct profile *profile, char *name, uint64_t offset)
{
    struct profile_region region = {name, name, "a.c", "/bin/a", "a", offset, 7, ROLE_FUNCTION};
    return profile_add_region(profile, &region);
}

static void add_optional_parts(struct profile *profile)
{
    struct profile_process *process = profile->processes;
    struct profile_thread *thread = process->threads;
    profile->ranks = 3;
    profile_add_site(profile, &(struct profile_site){1, "main", "a.c", 9, "/bin/a", 77});
    profile_add_counter(profile, &(struct profile_counter){"CYC", "", "no PMU", false});
    profile_add_counter(profile, &(struct profile_counter){"RSS", "B", "", true});
    profile_add_metric(profile, &(struct profile_metric){"rate", "B/s", "RSS/time"});
    process->clock_error_ns = 40;
    *APPEND(process->muted, process->muted_count) = 1;
    *APPEND(process->site_uses, process->site_use_count) = (struct profile_site_use){0, 2, 3, 4};
    *APPEND(process->messages, process->messages_count) = (struct profile_messages){2, 64, 6, 7};
    uint64_t *totals =
        memcpy(allocate(2, sizeof *totals), (uint64_t[]){90, 80}, 2 * sizeof *totals);
    *APPEND(thread->columns, thread->column_count) = (struct profile_column){1, totals};
}

/* One process with one thread, in which `outer` calls `inner`. */
static struct profile sample(char *outer, char *inner)
{
    struct profile profile = {};
    struct profile_process *process = APPEND(profile.processes, profile.process_count);
    *process = (struct profile_process){.host = copy_text("node"),
                                        .command = copy_text("a \"[1,2]\" \\"),
                                        .start_ns = UINT64_MAX - 1,
                                        .ending = ENDING_SIGNAL,
                                        .ending_code = 11};
    *APPEND(process->notes, process->note_count) = copy_text("Lost\none.");
    struct profile_thread *thread = APPEND(process->threads, process->thread_count);
    *thread = (struct profile_thread){.name = copy_text(""), .last_node = 1, .took_signal = true};
    *APPEND(thread->nodes, thread->node_count) =
        (struct profile_node){PROFILE_NO_NODE, add_function(&profile, outer, 0), 1, UINT64_MAX};
    *APPEND(thread->nodes, thread->node_count) =
        (struct profile_node){0, add_function(&profile, inner, 0), (1ULL << 53) + 1, 5};
    add_optional_parts(&profile);
    return profile;
}

static char *as_text(struct profile profile)
{
    char path[] = "/tmp/furrow-profile-XXXXXX";
    struct error error;
    close(mkstemp(path));
    assert_true(profile_write(&profile, path, &error));
    char *text = must(file_read(path, NULL, &error));
    unlink(path);
    profile_free(&profile);
    return text;
}

static struct profile parsed(char *text)
{
    struct profile profile;
    struct error error;
    assert_true(profile_parse(&profile, text, strlen(text), &error));
    free(text);
    return profile;
}

static void everything_survives_a_round_trip(void **)
{
    struct profile profile = parsed(as_text(sample("main", "\"\x01\xe2\x80\xa8\xf0\x9f\x98\x80")));
    const struct profile_process *process = profile.processes;
    assert_string_equal(profile.regions[1].name, "\"\x01\xe2\x80\xa8\xf0\x9f\x98\x80");
    assert_string_equal(process->command, "a \"[1,2]\" \\");
    assert_string_equal(process->notes[0], "Lost\none.");
    assert_int_equal(process->start_ns, UINT64_MAX - 1);
    assert_int_equal(process->threads->nodes[0].total_ns, UINT64_MAX);
    assert_int_equal(process->threads->nodes[1].calls, (1ULL << 53) + 1);
    assert_int_equal(profile.ranks, 3);
    assert_int_equal(profile.sites->offset, 77);
    assert_string_equal(profile.counters[0].missing, "no PMU");
    assert_true(profile.counters[1].is_estimate);
    assert_string_equal(profile.metrics->formula, "RSS/time");
    assert_int_equal(process->clock_error_ns, 40);
    assert_int_equal(process->muted[0], 1);
    assert_int_equal(process->site_uses->bytes, 4);
    assert_int_equal(process->messages->count, 6);
    assert_int_equal(process->threads->columns->totals[1], 80);
    char *again = as_text(profile);
    char *first = as_text(sample("main", "\"\x01\xe2\x80\xa8\xf0\x9f\x98\x80"));
    assert_string_equal(again, first);
    free(again);
    free(first);
}

static void regions_keep_their_index_when_escaping_makes_them_equal(void **)
{
    struct profile profile = parsed(as_text(sample("\xff", "\\xff")));
    assert_int_equal(profile.region_count, 2);
    assert_string_equal(profile.regions[0].name, profile.regions[1].name);
    assert_int_equal(add_function(&profile, "third", 0), 2);
    profile_free(&profile);
}

static void a_part_needs_no_process(void **)
{
    struct profile profile = parsed(as_text((struct profile){.ranks = 8}));
    assert_int_equal(profile.ranks, 8);
    assert_int_equal(profile.process_count, 0);
    profile_free(&profile);
}

static void every_cut_is_refused(void **)
{
    char *text = as_text(sample("main", "f"));
    for (size_t size = strlen(text) - strlen("\n"); size-- > 0;) {
        struct profile profile;
        struct error error;
        text[size] = '\0';
        assert_false(profile_parse(&profile, text, size, &error));
        assert_non_null(strstr(error.text, "cut short"));
        assert_int_equal(profile.region_count, 0);
    }
    free(text);
}

static void damage_is_named(void **)
{
    static const char *const cases[][3] = {
        {"\"version\": 2", "\"version\": 3", "newer Furrow"},
        {"furrow-profile", "other", "not a Furrow profile"},
        {"[-1,0]", "[-1,1]", "no earlier path"},
        {"[-1,0]", "[-2,0]", "bad number"},
        {"[-1,0]", "[-1]", "longer than"},
        {"[-1,0]", "[-1,0.5]", "bad number"},
        {"[-1,0]", "[-1,0,]", "bad number"},
        {"[-1,0]", "[\"-1\",0]", "not a list of integers"},
        {"[-1,0]", "[-1,0}", "JSON"},
        {"[90,80]}", "[90,80]}, 7", "no object"},
        {"[90,80]}", "[90,80]},", "JSON"},
        {"[90,80]}", "[90,80]} {}", "JSON"},
        {"\"host\":", "\"host\"", "JSON"},
        {"[0,1]", "[0,2]", "names no region"},
        {"[0,1]", "[0]", "too short"},
        {"[18446744073709551615,5]", "[18446744073709551616,5]", "bad number"},
        {"[18446744073709551615,5]", "[4,5]", "less time than its children"},
        {"\"last_path\": 1", "\"last_path\": 2", "out of range"},
        {"\"host\"", "\"Host\"", "\"host\" of a process is missing"},
        {"\"signal\"", "\"bored\"", "unknown value"},
        {"\"line\": 7", "\"line\": \"7\"", "wrong type"},
        {"[90,80]", "[90,91]", "less than its children"},
        {"[90,80]", "[90]", "one value for each path"},
        {"\"counter\": 1", "\"counter\": 2", "out of range"},
        {"[90,80]}", "[90,80]}, {\"counter\": 1}", "twice"},
        {"\"region\": 1", "\"region\": 2", "\"region\" of a site"},
        {"\"muted\": [1]", "\"muted\": [2]", "names no region"},
        {"\"site\": [0]", "\"site\": [1]", "names no site"},
        {"\"site\": [0]", "\"site\": [4294967296]", "bad number"},
        {"[64]", "[65]", "out of range"},
        {"]}]}\n", "]}]} {}", "JSON"},
    };
    char *text = as_text(sample("main", "f"));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *at = must(strstr(text, cases[i][0]));
        char *damaged =
            format_text("%.*s%s%s", (int)(at - text), text, cases[i][1], at + strlen(cases[i][0]));
        struct profile profile;
        struct error error;
        assert_false(profile_parse(&profile, damaged, strlen(damaged), &error));
        if (!strstr(error.text, cases[i][2]))
            fail_msg("%s gives: %s", cases[i][1], error.text);
        free(damaged);
    }
    free(text);
}

static void absorbing_shares_equal_regions_only(void **)
{
    struct profile whole = sample("main", "f"), part = sample("f", "g");
    add_function(&part, "f", 64);
    uint32_t *map = profile_absorb(&whole, &part);
    assert_memory_equal(map, ((uint32_t[]){1, 2, 3}), 3 * sizeof *map);
    assert_int_equal(whole.processes[1].threads->nodes[1].region, 2);
    assert_int_equal(part.process_count + part.region_count, 0);
    free(map);
    profile_free(&whole);
}

static void folding_counts_recursive_time_once(void **)
{
    struct profile_node nodes[] = {
        {PROFILE_NO_NODE, 0, 1, 90}, {0, 0, 2, 70}, {1, 1, 4, 30}, {0, 1, 1, 10}};
    struct call_tree tree = {};
    free(call_tree_merge(&tree, &(struct profile_thread){.nodes = nodes, .node_count = 4}, true));
    struct profile_node expected[] = {{PROFILE_NO_NODE, 0, 3, 90}, {0, 1, 5, 40}};
    assert_int_equal(tree.count, 2);
    assert_memory_equal(tree.nodes, expected, sizeof expected);
    call_tree_free(&tree);
}

static void folded_regions_give_everything_but_calls_to_their_callers(void **)
{
    struct profile_node nodes[] = {
        {PROFILE_NO_NODE, 0, 1, 90}, {0, 1, 2, 70}, {1, 1, 3, 50}, {2, 2, 4, 30}};
    struct profile_column column = {0, (uint64_t[]){9, 7, 5, 3}};
    struct profile_thread thread = {
        .nodes = nodes, .node_count = 4, .columns = &column, .column_count = 1};
    struct profile_thread folded = profile_fold(&thread, (bool[]){false, true, false});
    struct profile_node expected[] = {
        {PROFILE_NO_NODE, 0, 1, 90}, {0, 1, 2, 0}, {0, 1, 3, 0}, {0, 2, 4, 30}};
    assert_memory_equal(folded.nodes, expected, sizeof expected);
    assert_memory_equal(folded.columns->totals, ((uint64_t[]){9, 0, 0, 3}), 4 * sizeof(uint64_t));
    profile_free_paths(&folded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everything_survives_a_round_trip),
        cmocka_unit_test(regions_keep_their_index_when_escaping_makes_them_equal),
        cmocka_unit_test(a_part_needs_no_process),
        cmocka_unit_test(every_cut_is_refused),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(absorbing_shares_equal_regions_only),
        cmocka_unit_test(folding_counts_recursive_time_once),
        cmocka_unit_test(folded_regions_give_everything_but_calls_to_their_callers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
