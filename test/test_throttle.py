"""Hot, short functions are muted, and that never misleads."""
import csv
import ctypes
import platform
import re

import pytest

from lab import TESTS

HOT = "runtime/hot.c"
CALLS = 30_000_000
ON_X86 = platform.machine() == "x86_64"
AFTER_INLINING = ["-pg", "-mfentry", "-minstrument-return=call", "-fno-partial-inlining",
                  "-fno-optimize-sibling-calls"]
MODES = {
    "gcc": ("gcc", []),
    "gcc without PLT": ("gcc", ["-fno-plt"]),
    "gcc with CET, not PIE": ("gcc", ["-fcf-protection", "-fno-pie", "-no-pie", "-Wl,-z,ibtplt"]),
    "clang": ("clang", []),
    "fentry": ("gcc", None),
}


@pytest.fixture(params=MODES)
def hot(request, lab):
    cc, flags = MODES[request.param]
    if not ON_X86 and flags != []:
        pytest.skip("these options are for x86-64")
    if flags is not None:
        return lab.build(HOT, cc, flags)
    compiled = lab.build(HOT, cc, [*AFTER_INLINING, "-c"], instrument=False, libs=[])
    lab.run("gcc", compiled, "-o", "hot", "-Wl,-z,now", *lab.pkg_config("--libs", "furrow"),
            check=True)
    return lab.directory / "hot"


def muted(result, process=0):
    profile = result.profile
    return {profile["regions"][region]["name"]
            for region in profile["processes"][process].get("muted", [])}


def sum_of_loop(calls):
    return f"{calls // 7 * 21 + sum(range(calls % 7 + 1))}\n"


def test_nothing_is_muted_under_ten_million_calls(lab):
    result = lab.trace(lab.build(HOT), "loop", 9_999_990, trace="off")
    assert result.calls()["tiny"] == 9_999_990
    assert muted(result) == set() and "FURROW_THROTTLE" not in result.stderr


def test_throttle_off_records_everything(lab):
    result = lab.trace(lab.build(HOT), "loop", 12_000_000, trace="off", throttle="off")
    assert result.calls()["tiny"] == 12_000_000


def test_only_hot_and_short_functions_without_regions_are_muted(lab, hot):
    result = lab.trace(hot, "mixed", CALLS)
    assert result.stdout == sum_of_loop(CALLS)
    assert muted(result) == {"tiny"}
    tree, times = result.tree(), result.tree("total_ns")
    [tiny] = [path for path in tree if path.endswith("tiny")]
    assert 9_900_000 < tree.pop(tiny) < 10_200_000 and times[tiny] == 0
    assert tree[tiny.replace("tiny", "rare")] == 6
    calls = result.calls()
    assert calls["slow"] == calls["with_region"] == calls["region"] == 70000
    assert result.replay() == tree
    assert result.trace_bytes() < 6 * 10**6
    assert "1 short, hot function muted (FURROW_THROTTLE=off records everything)" in result.stderr
    assert len(result.stderr.splitlines()) == 1


@pytest.mark.skipif(not ON_X86, reason="code is patched on x86-64 only")
def test_call_sites_are_removed(lab, hot):
    assert lab.trace(hot, "compares_code", CALLS).stdout == sum_of_loop(CALLS) + "changed\n"


def test_where_code_cannot_be_patched(lab, hot):
    guard = lab.build("../faults/no_writable_code.c", instrument=False, libs=[])
    result = lab.trace(guard, hot, "compares_code", CALLS)
    assert result.stdout == sum_of_loop(CALLS) + "unchanged\n"
    assert muted(result) == {"tiny"} and result.calls()["tiny"] < 10_200_000


def test_a_function_that_becomes_long_is_recorded_again(lab, hot):
    result = lab.trace(hot, "short_then_long", 11_000_000, trace="off")
    assert muted(result) == {"grows"}
    assert max(time for path, time in result.tree("total_ns").items()
               if path.endswith("grows")) > 0.6e9


@pytest.mark.parametrize("scenario", ["long_and_short_in_turn", "long_on_another_thread"])
def test_long_calls_among_short_ones_show_in_the_report(lab, scenario):
    result = lab.trace(lab.build(HOT), scenario, 11_000_000, trace="off")
    rows = csv.DictReader(lab.furrow("report", "--flat", "--format", "csv",
                                     result.directory).stdout.splitlines())
    [row] = [row for row in rows if "grows" in row.values()]
    assert muted(result) == {"grows"} and int(row["self_ns"]) > 0.29e9


def test_threads_that_each_make_few_calls(lab):
    assert muted(lab.trace(lab.build(HOT), "brief_threads", 700, trace="off")) == {"tiny"}


def test_hot_functions_are_muted_during_a_pause_too(lab):
    assert muted(lab.trace(lab.build(HOT), "paused", CALLS)) == {"tiny"}


def test_a_hook_call_that_two_functions_share_stays(lab, cc):
    result = lab.trace(lab.build(HOT, cc), "shares_exit_hook", 20_000_000)
    assert muted(result) == {"usual_arm"}
    assert result.judge()["paths"] == {"main": 1, "main;shares_exit_hook": 1,
                                       "main;shares_exit_hook;rare_arm": 20,
                                       "main;shares_exit_hook;slow": 1}


@pytest.mark.skipif(not ON_X86, reason="code is patched on x86-64 only")
@pytest.mark.parametrize("library", ["libc.so.6", "libm.so.6", "libstdc++.so.6"])
def test_instruction_lengths_agree_with_objdump(lab, library):
    decoder = ctypes.CDLL(lab.build(TESTS.parent / "lib/runtime/x86.c", instrument=False, libs=[],
                                    flags=["-shared", "-fPIC", f"-I{TESTS.parent}/lib"]))
    path = lab.run("g++", f"-print-file-name={library}").stdout.strip()
    listing = lab.run("objdump", "-d", "--insn-width=16", "-j", ".text", path).stdout
    # objdump joins a wait to the x87 instruction after it.
    instructions = {bytes.fromhex(code) for code in re.findall(r":\t([0-9a-f ]+)\t", listing)
                    if not code.startswith("9b")}
    lengths = {code: decoder.x86_length(code + bytes(16)) for code in instructions}
    assert len(lengths) > 10000
    assert [code.hex() for code, length in lengths.items() if length not in (0, len(code))] == []
    assert list(lengths.values()).count(0) < len(lengths) / 1000


def test_a_function_that_comes_to_hold_a_region_is_recorded_again(lab):
    result = lab.trace(lab.build(HOT), "region_comes_late", 11_000_000, trace="off")
    assert result.calls()["late"] == 1000
    assert result.tree()["main;region_comes_late;gains_region;late"] > 500


def test_threads_run_through_the_sites_that_change(lab, hot):
    result = lab.trace(hot, "threads", 100)
    assert muted(result) == {"fib"}
    assert result.replay()["worker;slow"] == result.tree()["worker;slow"] == 400


def test_a_forked_child_and_a_killed_parent(lab):
    result = lab.trace(lab.build(HOT), "forks_and_is_killed", CALLS)
    lab.furrow("recover", result.directory)
    assert result.stdout == 2 * sum_of_loop(CALLS)
    assert muted(result, 0) == muted(result, 1) == {"tiny"}
    assert result.judge()["calls"]["rare"] == 12


def test_the_process_ends_with_its_last_thread(lab):
    assert muted(lab.trace(lab.build(HOT), "main_thread_leaves", CALLS)) == {"tiny"}


def test_muted_code_may_be_unloaded(lab):
    library = lab.build(HOT, flags=["-DLIBRARY", "-shared", "-fPIC"])
    result = lab.trace(lab.build(HOT), "unloads", CALLS, env={"LIBRARY": str(library)})
    assert muted(result) == {"tiny"}
