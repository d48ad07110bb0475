#include "profile/call_tree.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* Node n has n children, the root 100. */
static void each_path_has_one_node_however_many_its_siblings(void **)
{
    enum { WIDEST = 100 };
    struct call_tree tree = {};
    for (int pass = 0; pass < 2; pass++) {
        uint32_t next = 0;
        for (uint32_t region = 0; region < WIDEST; region++)
            assert_int_equal(call_tree_child(&tree, PROFILE_NO_NODE, region), next++);
        for (uint32_t region = 0; region < WIDEST; region++) {
            for (uint32_t parent = region + 1; parent < WIDEST; parent++, next++) {
                assert_int_equal(call_tree_child(&tree, parent, region), next);
                assert_int_equal(tree.nodes[next].parent, parent);
                assert_int_equal(tree.nodes[next].region, region);
            }
        }
        assert_int_equal(tree.count, next);
    }
    call_tree_free(&tree);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_path_has_one_node_however_many_its_siblings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
