"""furrow dump, and through it the OTF2 reader."""
import json
import os
import random
import subprocess

import otf2
import pytest

from foreign_trace import foreign_job, foreign_trace


@pytest.fixture
def run(lab):
    """Two processes; the second has two threads. A tick is a microsecond."""
    with foreign_trace(lab.directory / "run", ticks_per_second=10**6) as trace:
        trace.call(trace.thread(0), "main", 1000, 3001000,
                   ("solve", 1010, 1500, ("step", 1020, 1030), ("step", 1100, 1400)),
                   ("write", 2000, 2001))
        trace.call(trace.thread(1), "idle", 1000, 1001)
        trace.call(trace.thread(1, "helper"), "assist", 1005, 1006)
    return lab.directory / "run"


def events(lab, *arguments, status=0):
    lines = lab.furrow("dump", "--format", "json", *arguments, status=status).stdout
    return [json.loads(line) for line in lines.splitlines()]


def test_text(lab, run):
    assert lab.furrow("dump", "--thread", "0", run).stdout == """\
# location 0, process 0, thread 0: worker
#       seconds  duration
    0.000000000            main {
    0.000010000              solve {
    0.000020000   10.0 us      step
    0.000100000    300 us      step
    0.000500000    490 us    } solve
    0.001000000   1.00 us    write
    3.000000000    3.00 s  } main

# location 1, process 1, thread 0: worker
#       seconds  duration
    0.000000000   1.00 us  idle
"""


def test_locations_come_in_order_whichever_is_read_first(lab):
    """Each prints nothing, a line, or more than a thread holds back while it waits."""
    calls = [900, 1, 0, 1500, 1, 1500, 0, 1, 1]
    with foreign_trace(lab.directory / "run") as trace:
        for process, count in enumerate(calls):
            thread = trace.thread(process)
            for time in range(count):
                trace.call(thread, f"{process}" * 4000, 2 * time, 2 * time + 1)
    alone = [lab.furrow("dump", "--process", each, "run").stdout for each in range(len(calls))]
    assert [text.count("\n") for text in alone] == [count and count + 2 for count in calls]
    is_same = lab.furrow("dump", "run").stdout == "\n".join(filter(None, alone))
    assert is_same


def test_json_lines(lab, run):
    same = {"location": 2, "process": 1, "thread": 1, "depth": 0, "name": "assist"}
    assert events(lab, "--location", "2", run) == [
        {**same, "event": "enter", "time_ns": 5000},
        {**same, "event": "leave", "time_ns": 6000, "duration_ns": 1000}]


@pytest.mark.parametrize("options, expected", [
    ("--process 1", "+idle -idle +assist -assist"),
    ("--from 30us --to 0.0005", "-step +step -step -solve"),
    ("--match ^s --depth 2", "+solve -solve"),
    ("--match rit", "+write -write"),
    ("--from 1min", ""),
])
def test_selection(lab, run, options, expected):
    signs = {"enter": "+", "leave": "-"}
    found = events(lab, *options.split(), run)
    assert [signs[event["event"]] + event["name"] for event in found] == expected.split()


def test_a_window_cuts_through_calls(lab, run):
    lines = lab.furrow("dump", "--from=25us", "--to=200us", run).stdout.splitlines()
    assert [line.split(None, 1)[1] for line in lines[2:]] == ["10.0 us      } step", "step {"]


@pytest.mark.parametrize("options, message", [
    ("--from soon", "a time such as"), ("--to -1", "a time such as"),
    ("--from 2 --to 1", "later than"), ("--location 7", "none of the trace's locations"),
])
def test_bad_options(lab, run, options, message):
    assert message in lab.furrow("dump", *options.split(), run, status=2).stderr


def test_communication_and_thread_records(lab):
    with foreign_trace(lab.directory / "run") as trace:
        thread, define = trace.thread(), trace.definitions
        mpi, locations = otf2.Paradigm.MPI, list(define.locations)
        define.group("", otf2.GroupType.COMM_LOCATIONS, mpi, members=locations)
        world = define.comm("world", define.group("all", otf2.GroupType.COMM_GROUP, mpi,
                                                  members=locations))
        thread.mpi_isend(1, 0, world, 5, 2**40, 9)
        thread.mpi_collective_end(2, otf2.CollectiveOp.ALLREDUCE, world, 2**32 - 1, 8, 16)
        thread.rma_put(3, define.rma_win("halo", world), 0, 64, 1)
        thread.thread_fork(4, otf2.Paradigm.OPENMP, 4)
        thread.parameter_int(5, define.parameter("n", otf2.ParameterType.INT64), -3)
    place = {"location", "process", "thread", "time_ns", "depth"}
    assert [{key: event[key] for key in event.keys() - place} for event in events(lab, "run")] == [
        {"event": "mpi_isend", "to": 0, "comm": "world", "tag": 5, "bytes": 2**40, "request": 9},
        {"event": "mpi_collective_end", "operation": "allreduce", "comm": "world", "root": None,
         "sent": 8, "received": 16},
        {"event": "rma_put", "window": "halo", "remote": 0, "bytes": 64, "id": 1},
        {"event": "thread_fork", "model": "openmp", "threads": 4},
        {"event": "parameter", "name": "n", "value": -3}]
    assert len(events(lab, "--match", "^mpi_|halo", "run")) == 3


@pytest.fixture
def real_run(lab):
    source = lab.directory / "marks.c"
    source.write_text(r"""
        #include <furrow.h>
        #include <math.h>
        int main(void)
        {
            furrow_region_begin("odd \"\xff\x1b");
            furrow_mark("half way");
            furrow_counter("residual", 0.1);
            furrow_counter("broken", NAN);
            furrow_region_end("odd \"\xff\x1b");
            furrow_pause();
            furrow_resume();
            for (int i = 0; i < 20000; i++) {
                FURROW_SCOPE("step");
            }
        }""")
    return lab.trace(lab.build(source, instrument=False)).directory


def test_marks_counters_and_pauses(lab, real_run):
    assert [list(event.values())[-2:] for event in events(lab, real_run)[:7]] == [
        ["enter", 'odd "\\xff\x1b'], ["mark", "half way"], ["residual", 0.1], ["broken", None],
        ["leave", 'odd "\\xff\x1b'], ["recording", "off"], ["recording", "on"]]
    text = lab.furrow("dump", "--match", "odd|resid", real_run).stdout
    assert 'odd "\\xff\\x1b {' in text and '* counter name="residual" value=0.1\n' in text
    assert "broken" not in text


@pytest.mark.parametrize("base, exponent, scale, unit", [
    (otf2.Base.BINARY, 10, 1024, "1024 B"), (otf2.Base.DECIMAL, 0, 1, "B"),
    (otf2.Base.DECIMAL, -3, 0.001, "0.001 B")])
def test_a_metric_has_its_scale_and_unit(lab, base, exponent, scale, unit):
    with foreign_trace(lab.directory / "run") as trace:
        thread, work = trace.thread(0), trace.definitions.region("work")
        metric = trace.definitions.metric(
            "heap", metric_mode=otf2.MetricMode.ACCUMULATED_POINT, value_type=otf2.Type.UINT64,
            base=base, exponent=exponent, unit="B")
        thread.metric(0, metric, 2000)
        thread.enter(0, work)
        thread.metric(10**9, metric, 5000)
        thread.leave(10**9, work)
    assert [event["value"] for event in events(lab, "--match", "heap", "run")] \
        == [2000 * scale, 5000 * scale]
    exported = json.loads(lab.furrow("export", "run").stdout)["traceEvents"]
    assert [event["args"]["value"] for event in exported if event["ph"] == "C"] == [3000 * scale]
    assert f"heap [{unit}]" in lab.furrow("report", "--flat", "run").stdout


def test_the_roots_of_an_intercommunicator_have_words(lab):
    with foreign_job(lab.directory / "run", 1) as job:
        for time, root in enumerate([0, 2**32 - 1, 2**32 - 2, 2**32 - 3], 1):
            job.ranks[0].collective("Bcast", time, root)
    assert [event["root"] for event in events(lab, "--match", "collective_end", "run")] \
        == [0, None, "self", "this_group"]


def test_closed_pipe_ends_quietly(lab, real_run):
    done = lab.run("sh", "-c", f"trap '' PIPE; furrow dump {real_run} | head -n 1")
    assert done.stderr == "" and done.stdout.startswith("# location 0")


def test_cut_trace_gives_the_readable_part(lab, real_run):
    whole = events(lab, real_run)
    file = real_run / "traces" / "0.evt"
    os.truncate(file, file.stat().st_size // 2)
    part = events(lab, real_run, status=2)
    assert len(part) == pytest.approx(len(whole) / 2, rel=0.2) and part == whole[:len(part)]
    assert "0.evt is cut short" in lab.furrow("dump", real_run, status=2).stderr
    assert "Events are missing" in lab.furrow("report", "--from-trace", real_run).stdout


@pytest.mark.parametrize("name", ["traces.otf2", "traces.def", "traces/0.def", "traces/0.evt"])
def test_damaged_files_never_crash_or_hang(lab, run, name):
    rng = random.Random(name)
    good = (run / name).read_bytes()
    refused = 0
    for at in rng.sample(range(len(good)), min(len(good), 80)):
        (run / name).write_bytes(rng.choice([good[:at], good[:at] + b"\xff" + good[at + 1:]]))
        done = subprocess.run(["furrow", rng.choice(["dump", "report"]), run], env=lab.env,
                              capture_output=True, timeout=20)
        assert done.returncode in (0, 2), (at, done.stderr)
        assert done.stderr.startswith(b"furrow: ") == (done.returncode == 2)
        refused += done.returncode == 2
    assert refused


@pytest.mark.parametrize("command", ["dump", "report"])
def test_help_has_an_example(lab, command):
    assert f"Examples:\n  furrow {command} " in lab.furrow(command, "--help").stdout
