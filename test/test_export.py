"""furrow export"""
import gzip
import json
import signal
import subprocess
from collections import defaultdict

import pytest
from otf2 import MetricMode, Type

from foreign_trace import Thread, foreign_job


@pytest.fixture
def run(lab):
    with foreign_job(lab.directory / "run", 2) as job:
        a, b = job.ranks
        with a.inside("main", 100):
            a.work("solve", 20).send(1, 21, tag=7).work("solve", 60).send(1, 61, size=16)
        with b.inside("main", 100):
            b.post(1).receive(0, 22, tag=7).work("write", 70).complete(1, 0, 71, size=16)
        helper = Thread(job, 1, "helper").work("assist", 10)
        cycles = job.definitions.metric("cycles", metric_mode=MetricMode.ACCUMULATED_START,
                                        value_type=Type.UINT64)
        for time, total in ((10, 100), (20, 150), (40, 350)):
            helper.events.metric(time, cycles, total)
    return lab.directory / "run"


def export(lab, *arguments, status=0):
    return json.loads(lab.furrow("export", *arguments, status=status).stdout)["traceEvents"]


def calls(events):
    """(pid, name, start, end) in milliseconds, from events that must nest."""
    stacks, found = {}, []
    for event in events:
        stack = stacks.setdefault(event["tid"], [])
        if event["ph"] == "B":
            stack.append(event)
        elif event["ph"] == "E":
            begin = stack.pop()
            assert begin["name"] == event["name"] and begin["ts"] <= event["ts"]
            found.append((event["pid"], event["name"], begin["ts"] / 1000, event["ts"] / 1000))
    assert not any(stacks.values())
    return sorted(found)


def flows(events):
    """(pid, sent, pid, received, bytes). Each end must lie on a message's instant."""
    instants = {(event["tid"], event["ts"]): event for event in events
                if (event["ph"], event["cat"]) == ("i", "message")}
    ends = defaultdict(list)
    for event in events:
        if event["ph"] in "sf":
            ends[event["id"]].append(instants[event["tid"], event["ts"]])
    return sorted((send["pid"], send["ts"] / 1000, receive["pid"], round(receive["ts"] / 1000, 6),
                   send["args"]["bytes"]) for send, receive in ends.values())


def counters(events):
    return [(event["name"], event["ts"] / 1000, event["args"]["value"])
            for event in events if event["ph"] == "C"]


def folded(lab, *arguments):
    lines = lab.furrow("export", "--format", "folded", *arguments).stdout.splitlines()
    return {stack: int(ns) for stack, ns in (line.rsplit(" ", 1) for line in lines)}


def test_calls_messages_counters_and_titles(lab, run):
    events = export(lab, run)
    assert [call[1:] for call in calls(events) if call[0] == 1] == [
        ("MPI_Send", 20, 21), ("MPI_Send", 60, 61), ("main", 0, 100), ("solve", 0, 20),
        ("solve", 21, 60)]
    assert flows(events) == [(1, 20, 2, 21.999999, 8), (1, 60, 2, 70.999999, 16)]
    assert counters(events) == [("cycles per second (thread 1)", 10, 5000),
                                ("cycles per second (thread 1)", 20, 10000)]
    titles = {(event["tid"], event["args"].get("name")) for event in events if event["ph"] == "M"}
    assert {(1, "process 0 on node7"), (3, "thread 1: helper")} <= titles


def test_a_window_cuts_calls_and_keeps_whole_messages(lab, run):
    events = export(lab, "--from", "15ms", "--to", "65ms", "--match", "main|solve|write", run)
    assert calls(events) == [(1, "main", 15, 65), (1, "solve", 15, 20), (1, "solve", 21, 60),
                             (2, "main", 15, 65), (2, "write", 22, 65)]
    assert flows(events) == [(1, 20, 2, 21.999999, 8)]
    assert [time for _, time, _ in counters(events)] == [15, 20]


def test_selection(lab, run):
    events = export(lab, "--process", "1", "--thread", "0", "--depth", "1", run)
    assert (calls(events), flows(events), counters(events)) == ([(2, "main", 0, 100)], [], [])
    assert calls(export(lab, "--from", "1min", run)) == []


def test_gzip(lab, run):
    lab.furrow("export", "--output", "run.json.gz", run)
    packed = json.loads(gzip.decompress((lab.directory / "run.json.gz").read_bytes()))
    assert calls(packed["traceEvents"]) == calls(export(lab, run))


def test_folded_stacks(lab, run):
    ms = 10**6
    assert folded(lab, "--process", "0", run) == {
        "main": 39 * ms, "main;solve": 59 * ms, "main;MPI_Send": 2 * ms}
    assert folded(lab, "--depth", "1", run) == {"main": 200 * ms, "assist": 10 * ms}
    assert folded(lab, "--from=15ms", "--to=30ms", "--match=solve|write", "--per-thread", run) == {
        "process 0;thread 0;main;solve": 14 * ms, "process 1;thread 0;main;write": 8 * ms}


def test_names_stay_text(lab):
    names = ['"a", \\ </script>', "semi;colon 12\n=x", "broken\udcff"]
    result = lab.trace(lab.build("analysis/names.c"), *names)
    events, shown = export(lab, result.directory), [*names[:2], "broken\\xff"]
    assert {call[1] for call in calls(events)} == {"main", *shown}
    assert [event["name"] for event in events if event["ph"] == "i"] == shown
    assert [(name, value) for name, _, value in counters(events)] == list(zip(shown, (0.5, 1, 1.5)))
    stacks = folded(lab, result.directory)
    assert set(stacks) == {"main", f"main;{names[0]}", "main;semi\\x3bcolon 12\\n=x",
                           "main;broken\\xff"}
    assert sum(stacks.values()) == result.tree("total_ns")["main"]


def test_folded_stacks_need_no_timeline(lab):
    result = lab.trace(lab.build("analysis/names.c"), "alone", trace="off")
    assert "main;alone" in folded(lab, result.directory)
    assert "no timeline" in lab.furrow("export", result.directory, status=2).stderr


def test_a_damaged_trace_gives_valid_json_of_the_readable_part(lab, run):
    events = run / "traces/1.evt"
    events.write_bytes(events.read_bytes()[:60])
    assert (1, "main", 0, 100) in calls(export(lab, run, status=2))


@pytest.mark.parametrize("command", ["export", "analyze", "check"])
@pytest.mark.parametrize("handling", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_closed_pipe_ends_quietly(lab, run, command, handling):
    reader = subprocess.Popen(["true"], stdin=subprocess.PIPE)
    reader.wait()
    done = subprocess.run(["furrow", command, run], env=lab.env, stdout=reader.stdin,
                          stderr=subprocess.PIPE, timeout=60, restore_signals=False,
                          preexec_fn=lambda: signal.signal(signal.SIGPIPE, handling))
    assert done.stderr == b"" and done.returncode in (0, -signal.SIGPIPE)


@pytest.mark.parametrize("options, message", [
    ("--from 2 --to 1", "later than"),
    ("--format svg", "chrome|folded"),
    ("--process 9", "select none"),
    ("--output /dev/full", "No space left"),
    ("--output nowhere/run.json", "cannot write nowhere/run.json"),
])
def test_failures(lab, run, options, message):
    assert message in lab.furrow("export", *options.split(), run, status=2).stderr
