"""The call tree stays true however a program moves through its stack."""
import re
import resource

import pytest

from lab import EVERY_MODE, seen_by

COMPILERS = EVERY_MODE
STACK = "runtime/stack.c"


def under(scenario, tree):
    """The tree of main, a scenario, and what that calls."""
    return {"main": 1, f"main;{scenario}": 1,
            **{f"main;{scenario};{path}": calls for path, calls in tree.items()}}


JUMP_TREES = {
    "jumps": {"outer": 3, "outer;large": 3, "outer;large;leaf": 3, "outer;inner": 3,
              "large": 3, "large;leaf": 3},
    "jumps_through_pointer": {"outer": 3, "outer;large": 3, "outer;large;leaf": 3,
                              "outer;inner": 3, "large": 1, "large;leaf": 1, "leaf": 1},
    "jumps_within_recursion": {"descend": 1, "descend;descend": 1, "descend;descend;descend": 1,
                               "descend;descend;descend;descend": 1,
                               "descend;descend;descend;descend;inner": 1, "leaf": 1},
    "calls_back_after_jump": {"inner": 1, "compare": 1},
}


@pytest.mark.parametrize("way", ["plain", "fortified", "unoptimised", "static"])
@pytest.mark.parametrize("scenario", JUMP_TREES)
def test_longjmp(lab, cc, way, scenario):
    flags = {"fortified": ["-D_FORTIFY_SOURCE=2"], "unoptimised": ["-O0"]}.get(way, [])
    program = lab.build(STACK, cc, flags, libs=lab.static_library() if way == "static" else None)
    lab.trace(program, scenario).check(under(scenario, JUMP_TREES[scenario]))


def test_longjmp_out_of_an_inlined_function(lab, cc):
    result = lab.trace(lab.build(STACK, cc), "jumps_out_of_inlined")
    result.check(under("jumps_out_of_inlined", seen_by(cc, {
        "inlined_jumper": 1, "inlined_jumper;inner": 1, "large": 1, "large;leaf": 1})))


def test_skipped_calls_end_at_the_jump(lab, cc):
    times = lab.trace(lab.build(STACK, cc), "sleeps_after_jump").tree("total_ns")
    assert times["main;sleeps_after_jump"] - times["main;sleeps_after_jump;inner"] >= 199e6


def test_exceptions(lab, cc):
    result = lab.trace(lab.build("runtime/exceptions.cpp", cc), "catches")
    thrown = ["middle()", "middle();large()", "middle();large();leaf()", "middle();thrower()",
              "middle();thrower();doomed"]
    result.check(under("catches()", {
        "attempt": 3, **{f"attempt;{path}": 3 for path in thrown},
        "large()": 3, "large();leaf()": 3,
        "catches_and_returns()": 1, **{f"catches_and_returns();{path}": 1 for path in thrown}}))
    assert result.notes == ""


def test_the_stack_after_an_exception(lab, cc):
    result = lab.trace(lab.build("runtime/exceptions.cpp", cc), "catches")
    assert result.stdout == "main;catches()\n"


@pytest.mark.parametrize("flags", [[], ["-fno-pie", "-no-pie"]])
def test_exceptions_out_of_inlined_functions(lab, cc, flags):
    result = lab.trace(lab.build("runtime/exceptions.cpp", cc, flags), "catches_inlined")
    result.check(under("catches_inlined()", seen_by(cc, {
        "inlined_thrower(int)": 4, "large()": 4, "large();leaf()": 4, "inlined_catcher(int)": 4,
        "inlined_catcher(int);inlined_thrower(int)": 4, "inlined_catcher(int);leaf()": 4,
        "inlined_with_guard(int)": 4, "inlined_with_guard(int);inlined_thrower(int)": 4,
        "inlined_with_guard(int);leaf()": 4, "leaf()": 4})))


@pytest.mark.parametrize("flags", [[], ["-O3"], ["-fno-omit-frame-pointer"],
                                   ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]])
def test_frames_of_varying_size(lab, cc, flags):
    paths = ["with_array", "with_array;inlined", "with_array;inlined;leaf", "realigned",
             "realigned;inlined", "realigned;inlined;leaf", "many_arguments", "inlined",
             "inlined;leaf"]
    result = lab.trace(lab.build(STACK, cc, flags), "varying_frames")
    result.check(under("varying_frames", seen_by(cc, dict.fromkeys(paths, 100))))


def test_coroutines_nest_in_the_call_that_resumes_them(lab, cc):
    lab.trace(lab.build(STACK, cc), "switches_stacks").check(under("switches_stacks", {
        "resume": 6, "resume;coroutine": 2, "resume;coroutine;leaf": 2,
        "resume;coroutine;yield": 2, "resume;leaf": 2, "resume;yield": 2,
        "large": 1, "large;leaf": 1}))


def test_a_stack_that_cannot_be_unwound(lab, cc):
    result = lab.trace(lab.build(STACK, cc), "garbage_return_address")
    result.check(under("garbage_return_address", {
        "on_bare_stack": 1, "on_bare_stack;leaf": 1, "large": 1, "large;leaf": 1}))


def test_signal_handlers_are_calls(lab, cc):
    lab.trace(lab.build(STACK, cc), "raises").check(under("raises", {
        "handler": 2, "handler;large": 2, "handler;large;leaf": 2, "leaf": 1}))


@pytest.mark.parametrize("on_own_stack", [0, 1])
def test_handlers_that_interrupt_hooks_are_recorded_or_counted(lab, cc, on_own_stack):
    result = lab.trace(lab.build(STACK, cc), "interrupted", on_own_stack)
    busy, handled = map(int, result.stdout.split())
    lost = int(re.search(r"interrupted Furrow: (\d+)", result.notes)[1])
    calls = result.calls()
    assert result.tree()["main;interrupted;busy"] == busy
    assert calls.get("handler", 0) + calls.get("large", 0) + calls.get("leaf", 0) + lost \
        == 3 * handled
    assert result.replay() == result.tree()


@pytest.mark.parametrize("on_own_stack", [0, 1])
@pytest.mark.parametrize("is_static", [False, True])
def test_handlers_that_jump_out_of_hooks(lab, cc, on_own_stack, is_static):
    program = lab.build(STACK, cc, libs=lab.static_library() if is_static else None)
    result = lab.trace(program, "interrupted_and_left", on_own_stack)
    allowed = under("interrupted_and_left", dict.fromkeys(
        ["busy", "busy;jumping_handler", "jumping_handler", "large", "large;leaf"]))
    for tree in result.tree(), result.replay():
        # siglongjmp unblocks the signal before it jumps, so the handler may interrupt itself.
        assert {re.sub("(;jumping_handler)+", r"\1", path) for path in tree} <= set(allowed)
        assert tree["main;interrupted_and_left;large;leaf"] == 1


def test_recursion(lab, cc):
    lab.trace(lab.build(STACK, cc), "recurses", 2).check(under("recurses", {
        "even": 1, "even;odd": 1, "even;odd;even": 1, "leaf": 1}))


def test_recursion_a_million_deep(lab, cc):
    def unlimited_stack():
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 28, resource.RLIM_INFINITY))
        resource.setrlimit(resource.RLIMIT_AS, (700 << 20, resource.RLIM_INFINITY))

    result = lab.trace(lab.build(STACK, cc), "recurses", 10**6, preexec_fn=unlimited_stack)
    calls = result.calls()
    assert (calls["even"], calls["odd"], calls["leaf"]) == (500001, 500000, 1)
    thread = result.process["threads"][0]
    totals = thread["paths"]["total_ns"]
    assert len(totals) < 66000
    assert all(parent < 0 or total <= totals[parent]
               for parent, total in zip(thread["paths"]["parent"], totals))
    assert thread["events"] == 2 * (10**6 + 4)
    assert "beyond the call tree's limits" in result.notes


def test_more_call_paths_than_the_limit(lab):
    result = lab.trace(lab.build(STACK), "branches", 21, trace="off")
    calls = result.calls()
    assert calls["left"] + calls["right"] == 2**22 - 1
    assert "beyond the call tree's limits" in result.notes
