"""Threads, processes, and what runs before and after main."""
import ctypes.util
import re
import time

import pytest

from lab import EVERY_MODE, Result
from test_stack import under

COMPILERS = EVERY_MODE
THREADS = "runtime/threads.c"
PROCESSES = "runtime/processes.c"


def test_threads_that_exit_are_cancelled_or_stay_asleep(lab, cc):
    result = lab.trace(lab.build(THREADS, cc), "ends_early")
    result.check({**under("ends_early", {}), "quitter": 1, "quitter;quits": 1,
                  "sleeper": 2, "sleeper;sleeps": 2})
    assert result.last_stacks() == ["", "", "", "sleeper;sleeps"]


def test_threads_still_running_at_exit(lab, cc):
    result = lab.trace(lab.build(THREADS, cc), "still_running")
    for tree in result.tree(), result.judge()["paths"]:
        assert tree.pop("spinner;leaf") >= 2
        assert tree == {**under("still_running", {}), "spinner": 2}


def test_main_thread_leaves_first(lab, cc):
    lab.trace(lab.build(THREADS, cc), "main_leaves_first").check(
        {**under("main_leaves_first", {"quits": 1}), "brief": 1, "brief;leaf": 1})


def test_thousands_of_threads_at_once(lab, cc):
    result = lab.trace(lab.build(THREADS, cc), "at_once", 2000)
    expected = {**under("at_once", {}), "waiter": 2000, "waiter;leaf": 2000}
    assert result.tree() == result.replay() == expected


def test_thousands_of_threads_in_turn_give_their_memory_back(lab, cc):
    result = lab.trace(lab.build(THREADS, cc), "in_turn", 3000)
    assert result.tree() == {**under("in_turn", {}), "brief": 3000, "brief;leaf": 3000}
    early_kib, late_kib = map(int, result.stdout.split())
    assert late_kib - early_kib < 1024


def test_busy_threads(lab, cc):
    result = lab.trace(lab.build(THREADS, cc), "busy", 100000)
    expected = {**under("busy", {}), "worker": 3, "worker;leaf": 300000}
    assert result.tree() == result.replay() == expected
    assert [thread["name"] for thread in result.process["threads"][1:]] == ["worker"] * 3


@pytest.mark.parametrize("is_static", [False, True])
def test_constructors_and_destructors(lab, cc, is_static):
    source = "runtime/early_and_late.c"
    library = lab.build(source, cc, ["-DLIBRARY", "-shared", "-fPIC"], libs=[])
    furrow = lab.static_library() if is_static else lab.pkg_config("--libs", "furrow")
    program = lab.build(source, cc, libs=[*furrow, "-Wl,--no-as-needed", library])
    lab.trace(program).check({
        "library_constructor": 1, "early_thread": 1, "constructor": 1, "main": 1, "with_key": 1,
        "key_destructor": 4, "exit_handler": 1, "destructor": 1, "library_destructor": 1})


def test_an_instrumented_malloc_sees_no_call_of_furrows(lab, cc):
    source = "runtime/own_malloc.c"
    alone = lab.run(lab.build(source, cc, instrument=False, libs=[])).stderr
    (lab.directory / "settings.json").write_text('{"quiet": true}')
    result = lab.trace(lab.build(source, cc), config="settings.json")
    assert result.stderr == alone
    result.check({"main": 1, "main;carve": int(alone.split()[0]) - 1, "carve": 1})


def test_jemalloc(lab, cc):
    jemalloc = ctypes.util.find_library("jemalloc")
    if not jemalloc:
        pytest.skip("jemalloc is not installed")
    result = lab.trace(lab.build(THREADS, cc), "busy", 10, env={"LD_PRELOAD": jemalloc})
    result.check({**under("busy", {}), "worker": 3, "worker;leaf": 30})


def test_forked_children_are_processes_of_the_same_run(lab, cc):
    result = lab.trace(lab.build(PROCESSES, cc), "forks")
    parent = under("forks", {"before": 1, "after": 1})
    result.check({**parent, "in_child": 6})
    assert [result.tree(process=number) for number in range(4)] == [
        parent, {"in_child": 1}, {"in_child": 2}, {"in_child": 3}]
    assert [each["ending"] for each in result.profile["processes"]] == [
        "exit", "exit", "abrupt", "abrupt"]
    assert len(result.stderr.splitlines()) == 1


def test_the_last_process_finishes_the_run(lab, cc):
    result = lab.trace(lab.build(PROCESSES, cc), "child_outlives_parent")
    result.check({**under("child_outlives_parent", {}), "in_child": 1, "after": 1})
    assert "still running" in result.stderr and not (result.directory / "journal").exists()


def test_vfork_and_system(lab, cc):
    result = lab.trace(lab.build(PROCESSES, cc), "starts_others")
    result.check(under("starts_others", {"before": 1, "after": 1}))
    Result(f"{result.directory}-2").check(under("after", {}))


def test_exec(lab, cc):
    result = lab.trace(lab.build(PROCESSES, cc), "replaces_itself")
    Result(f"{result.directory}-2").check(under("after", {}))
    lab.furrow("recover", result.directory)
    result.check(under("replaces_itself", {"before": 1}))


@pytest.mark.parametrize("ignores_them", [0, 1])
def test_the_program_sees_no_child_of_furrows(lab, ignores_them):
    (lab.directory / "settings.json").write_text("{}")
    result = lab.trace(lab.build(PROCESSES), "watches_children", ignores_them,
                       config="settings.json")
    result.check(under("watches_children", {}))
    assert len(result.stderr.splitlines()) == 1


def test_changing_directory_and_closing_all_descriptors(lab, cc):
    result = lab.trace(lab.build(PROCESSES, cc), "closes_everything", 100000, output="relative")
    expected = under("closes_everything", {"before": 100000, "after": 100000})
    assert result.tree() == result.replay() == expected
    assert (lab.directory / "elsewhere" / "data").stat().st_size == 0


def test_a_program_that_has_used_up_its_descriptors(lab):
    result = lab.trace(lab.build(PROCESSES), "uses_up_descriptors")
    result.check(under("uses_up_descriptors", {"after": 1}))


def test_hooks_bound_to_the_c_library(lab, cc):
    program = lab.build(PROCESSES, cc, libs=["-lc", *lab.pkg_config("--libs", "furrow")])
    result = lab.trace(program, "after")
    assert "No function was recorded: the compiler's hooks are bound to another" in result.stderr


def test_nothing_instrumented(lab):
    result = lab.trace(lab.build(PROCESSES, instrument=False), "after")
    assert "No function was recorded: compile with -finstrument-functions" in result.stderr


def test_a_fully_static_program(lab):
    helpers = lab.directory / "furrow"
    helpers.symlink_to(next(lab.prefix.rglob("furrow-helper")).parent)
    built = lab.build(THREADS, flags=["-static"], libs=lab.static_library()[:1])
    (lab.directory / "program").write_bytes(built.read_bytes())
    (lab.directory / "program").chmod(0o755)
    lab.trace("./program", "busy", 10).check({**under("busy", {}), "worker": 3, "worker;leaf": 30})


def test_the_default_directory_names_the_program_and_the_time(lab):
    earliest = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    done = lab.run(lab.build(PROCESSES), "after")
    [directory] = lab.directory.iterdir()
    stamp = re.fullmatch(r"furrow-processes-(\w+)", directory.name)[1]
    assert earliest <= stamp <= time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    assert done.stderr == f"furrow: trace and profile of 2 calls in {directory}\n"
    assert sorted(path.name for path in directory.iterdir()) == [
        "profile.json", "report.txt", "traces", "traces.def", "traces.otf2"]
