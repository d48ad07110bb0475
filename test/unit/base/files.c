#include "base/files.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static int enter_scratch(void **state)
{
    *state = format_text("%s/furrow-files-XXXXXX", P_tmpdir);
    return mkdtemp(*state) ? chdir(*state) : -1;
}

static int remove_scratch(void **state)
{
    bool removed = remove_tree(*state);
    free(*state);
    return removed ? 0 : -1;
}

static void a_draft_appears_only_when_committed(void **)
{
    struct draft draft;
    struct error error;
    assert_true(draft_open(&draft, "result", &error));
    fwrite("a\0b", 1, 3, draft.stream);
    assert_false(file_exists(".", "result"));
    assert_true(draft_commit(&draft, &error));

    size_t size;
    char *content = file_read("result", &size, &error);
    assert_int_equal(size, 3);
    assert_memory_equal(content, "a\0b", 4);
    free(content);
}

static void a_failed_draft_leaves_nothing(void **)
{
    struct draft draft;
    struct error error;
    assert_int_equal(mkdir("taken", 0700), 0);
    assert_true(draft_open(&draft, "taken", &error));
    assert_false(draft_commit(&draft, &error));
    assert_string_equal(error.text, "cannot write taken: Is a directory");
    assert_false(file_exists(".", "taken.draft"));
}

static void unreadable_files_are_explained(void **)
{
    struct error error;
    assert_null(file_read("absent", NULL, &error));
    assert_string_equal(error.text, "cannot read absent: No such file or directory");
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_null(file_read("pipe", NULL, &error));
    assert_string_equal(error.text, "cannot read pipe: not a regular file");
}

static void removal_follows_no_links(void **)
{
    assert_int_equal(mkdir("kept", 0700), 0);
    assert_int_equal(mkdir("kept/inner", 0700), 0);
    assert_int_equal(mkdir("doomed", 0700), 0);
    assert_int_equal(symlink("../kept", "doomed/link"), 0);
    assert_true(remove_tree("doomed"));
    assert_false(file_exists(".", "doomed"));
    assert_true(file_exists("kept", "inner"));
    assert_true(remove_tree("doomed"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_draft_appears_only_when_committed),
        cmocka_unit_test(a_failed_draft_leaves_nothing),
        cmocka_unit_test(unreadable_files_are_explained),
        cmocka_unit_test(removal_follows_no_links),
    };
    return cmocka_run_group_tests(tests, enter_scratch, remove_scratch);
}
