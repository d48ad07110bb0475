"""furrow.h and `use furrow`."""
import json

import pytest

from lab import EVERY_MODE
from test_stack import under

COMPILERS = EVERY_MODE
API = "runtime/api.c"


def dumped(lab, result, kind):
    lines = lab.furrow("dump", "--format", "json", result.directory).stdout.splitlines()
    return [event for event in map(json.loads, lines) if event["event"] == kind]


def counters(lab, result):
    return [(event["name"], event["value"]) for event in dumped(lab, result, "counter")]


@pytest.mark.parametrize("settings", [{}, {"cpu_clock": "off"}])
def test_regions_counters_and_marks(lab, cc, settings):
    result = lab.trace(lab.build(API, cc), "regions", **settings)
    result.check(under("regions", {
        "all": 1, "all;step 0": 2, "all;step 0;hot": 2, "all;step 1": 2, "all;step 1;hot": 2,
        "all;scoped": 4, "all;scoped;scope": 4, "all;scoped;scope;leaf": 2}))
    assert result.stdout == "main;regions;all;step 1;hot\n"
    assert result.stderr == f"furrow: trace and profile of 21 calls in {result.directory}\n"
    assert counters(lab, result) == [("residual", 1 / n) for n in (1, 2, 3, 4)]
    assert [event["text"] for event in dumped(lab, result, "mark")] == ["done"]


def test_without_instrumentation(lab, cc):
    result = lab.trace(lab.build(API, cc, instrument=False), "regions")
    result.check({"all": 1, "all;step 0": 2, "all;step 0;hot": 2, "all;step 1": 2,
                  "all;step 1;hot": 2, "all;scope": 4})
    assert (result.stdout, result.notes) == ("all;step 1;hot\n", "")


def test_static_library(lab, cc):
    result = lab.trace(lab.build(API, cc, libs=lab.static_library()), "regions")
    assert result.stdout == "main;regions;all;step 1;hot\n"
    assert result.judge()["calls"]["hot"] == 4


@pytest.mark.parametrize("source", [API, "runtime/exceptions.cpp"])
def test_disabled_needs_no_library(lab, cc, source):
    flags = ["-DFURROW_DISABLE", "-Wall", "-Wextra", "-Werror"]
    program = lab.build(source, cc, flags, instrument=False, libs=[])
    result = lab.trace(program, "regions" if source == API else "catches")
    assert (result.stdout, result.stderr) == ("\n", "")
    assert "furrow" not in lab.run("nm", program).stdout


def test_off_writes_nothing(lab):
    result = lab.trace(lab.build(API), "keeps_errno", off="yes")
    assert result.stderr == "" and not result.directory.exists()


def test_quiet(lab):
    assert lab.trace(lab.build(API), "regions", quiet="on").stderr == ""


def test_trace_off_keeps_the_profile(lab):
    program = lab.build(API)
    result = lab.trace(program, "regions", trace="off")
    assert result.tree() == lab.trace(program, "regions").tree()
    assert sorted(path.name for path in result.directory.iterdir()) == [
        "profile.json", "report.txt"]


def test_regions_begun_and_ended_by_wrappers(lab, cc):
    result = lab.trace(lab.build(API, cc), "wrapped_timers")
    assert {path: calls for path, calls in result.tree().items() if calls} == under(
        "wrapped_timers", {"start_timer": 3, "timed": 3, "timed;leaf": 3, "stop_timer": 3})
    assert result.tree("total_ns")["main;wrapped_timers;timed"] > 59e6
    assert result.notes == ""
    result.judge()


@pytest.mark.parametrize("scenario, warning, tree", [
    ("out_of_order", '"first" was ended before "second"',
     {"first": 2, "second": 2, "second;leaf": 2}),
    ("ended_twice", '"once" was ended, but is not open', {"once": 1, "leaf": 1}),
    ("nameless", "NULL or empty name", {"leaf": 1}),
])
def test_mistakes_get_one_warning(lab, cc, scenario, warning, tree):
    result = lab.trace(lab.build(API, cc), scenario)
    assert warning in result.stderr and len(result.stderr.splitlines()) == 2
    assert {path: calls for path, calls in result.tree().items() if calls} == under(scenario, tree)
    assert "Mistakes with regions" in result.report
    result.judge()


def test_regions_that_never_end_do_not_pile_up(lab, cc):
    result = lab.trace(lab.build(API, cc), "never_ended")
    assert '"open" was never ended' in result.stderr and len(result.stderr.splitlines()) == 2
    assert result.calls() == {"main": 1, "never_ended": 1, "start_timer": 1000, "open": 1000}
    assert max(path.count(";") for path in result.judge()["paths"]) == 4


def test_names_past_the_limit_are_cut(lab):
    result = lab.trace(lab.build(API), "long_name")
    result.check(under("long_name", {"x" * 4096: 1}))
    assert "cut to 4,096 bytes" in result.notes


def test_pause_in_one_function_and_resume_in_another(lab, cc):
    result = lab.trace(lab.build(API, cc), "pauses")
    result.check(under("pauses", {"pauser": 1, "resumer": 1, "resumer;leaf": 1, "leaf": 1}))
    assert result.stdout == "main;pauses;resumer\n"
    assert dumped(lab, result, "mark") == []
    assert 0 < result.process["paused_ns"] < result.process["wall_ns"]


@pytest.mark.parametrize("settings", [{}, {"trace_limit": "100K"}])
def test_errno_and_arguments_are_kept(lab, cc, settings):
    assert lab.trace(lab.build(API, cc), "keeps_errno", **settings).calls()["mix"] == 200 * 1001


def test_fortran(lab):
    result = lab.trace(lab.build("runtime/api.f90"))
    result.check(under("demo", {"hot": 3, "hot;solver::step": 3, "hot;solver::step;sweep": 3}))
    assert result.stdout == "main;demo;hot;solver::step;sweep\n"
    assert counters(lab, result)[-2:] == [("sum", 9), ("n", 3)]
    assert [event["text"] for event in dumped(lab, result, "mark")] == ["done"]


def test_fortran_disabled_needs_no_library(lab):
    module = lab.prefix / "include" / "furrow.F90"
    built = lab.run("gfortran", "-DFURROW_DISABLE", module, lab.programs / "runtime/api.f90")
    assert built.returncode == 0, built.stderr
    assert lab.run("./a.out").stdout == "\n"
