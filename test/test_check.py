"""furrow check finds each planted fault, and agrees with the independent check_otf2.py."""
import json
import struct

import _otf2
import otf2
import pytest

from foreign_trace import Thread, foreign_job
from lab import TESTS
from mpi_lab import Mpi


def check(lab, *arguments):
    done = lab.run("furrow", "check", "--format", "json", *arguments)
    verdict = json.loads(done.stdout)
    assert done.returncode == bool(verdict["faults"]), done.stderr
    return verdict


def faults(lab, *arguments):
    return {fault["kind"]: fault["count"] for fault in check(lab, *arguments)["faults"]}


def judge_objects(lab):
    return lab.run(TESTS / "check_otf2.py", "run/traces.otf2").returncode != 0


def plant(lab, fault):
    """A sound exchange, and then the fault."""
    with foreign_job(lab.directory / "run", 2) as job:
        a, b = job.ranks
        a.work("setup", 5).send(1, 6).collective("Barrier", 10)
        b.receive(0, 7).collective("Barrier", 10)
        fault(job, a, b)


def misnested(job, a, b):
    b.events.enter(11, job.definitions.region("outer"))
    b.events.leave(12, job.definitions.region("other\x1b[2J"))


def stray_leave(job, a, b):
    a.events.leave(12, job.definitions.region("nothing"))


def never_left(job, a, b):
    a.events.enter(12, job.definitions.region("forever"))


def undefined_region(job, a, b):
    _otf2.EvtWriter_Enter(a.events.handle, None, 10, 99)
    _otf2.EvtWriter_Leave(a.events.handle, None, 10, 99)
    a.location._number_of_events_written += 2


def miscounted(job, a, b):
    a.location._number_of_events_written += 1


def beyond_the_clock(job, a, b):
    a.work("late", 20)
    job.writer.archive._last_timestamp = 15


def too_few_values(job, a, b):
    members = [job.definitions.metric_member(name) for name in "xy"]
    _otf2.EvtWriter_Metric(a.events.handle, None, 10, job.definitions.metric_class(members)._ref,
                           [otf2.Type.UINT64], [_otf2.MetricValue(unsigned_int=1)])
    a.location._number_of_events_written += 1


def reused_request(job, a, b):
    a.send(1)
    b.post(1).post(1).complete(1, 0, 12)


PLANTED = [
    ("misnested", misnested),
    ("misnested", stray_leave),
    ("never_left", never_left),
    ("undefined_reference", undefined_region),
    ("event_count", miscounted),
    ("outside_clock_range", beyond_the_clock),
    ("unpaired_record", lambda job, a, b: a.events.thread_fork(10, otf2.Paradigm.OPENMP, 2)),
    ("bad_rank", lambda job, a, b: a.send(2)),
    ("request_reused", reused_request),
    ("request_unknown", lambda job, a, b: (a.send(1), b.complete(1, 0, 12))),
    ("request_open", lambda job, a, b: b.post(1)),
    ("unreceived", lambda job, a, b: a.send(1)),
    ("unsent", lambda job, a, b: b.receive(0, 12)),
    ("message_size", lambda job, a, b: (a.send(1), b.receive(0, 12, size=9))),
    ("early_message", lambda job, a, b: (a.work("w", 15).send(1), b.receive(0, 12))),
    ("collective_absent", lambda job, a, b: a.collective("Allreduce", 12)),
    ("collective_mismatch",
     lambda job, a, b: (a.collective("Bcast", 12, root=0), b.collective("Bcast", 12, root=1))),
]
BEYOND_THE_JUDGE = [
    ("metric_count", too_few_values),
    ("early_collective",
     lambda job, a, b: (a.collective("Barrier", 12), b.work("w", 15).collective("Barrier", 16))),
]


@pytest.mark.parametrize("kind, fault", PLANTED + BEYOND_THE_JUDGE,
                         ids=[kind for kind, _ in PLANTED + BEYOND_THE_JUDGE])
def test_planted_fault(lab, kind, fault):
    plant(lab, fault)
    found, = check(lab, "run")["faults"]
    assert found["kind"] == kind and found["detail"] and found["process"] in (0, 1)
    assert (kind, fault) in BEYOND_THE_JUDGE or judge_objects(lab)
    for command in ("analyze", "export"):
        lab.furrow(command, "run")


def test_text_gives_a_place_and_keeps_names_text(lab):
    plant(lab, misnested)
    assert lab.furrow("check", "run", status=1).stdout == """\
A leave does not match the open region:
  process 1, thread 0 (location 1) at 0.012000000 s: "other\\x1b[2J" is left, but "outer" is open

1 kind of fault in 18 events of 2 locations, with 1 message and 1 collective.
"""


def patch(path, old, new):
    content = path.read_bytes()
    assert content.count(old) == 1
    path.write_bytes(content.replace(old, new))


def test_time_running_backwards(lab):
    plant(lab, lambda job, a, b: a.work("x", 1000).work("y", 2000).work("z", 3000))
    patch(lab.directory / "run/traces/0.evt", struct.pack("=Q", 2000), struct.pack("=Q", 999))
    assert faults(lab, "run") == {"time_backwards": 1}


def test_faulty_definitions(lab):
    with foreign_job(lab.directory / "run", 1) as job:
        job.ranks[0].work("main", 5)
        writer = _otf2.Archive_GetGlobalDefWriter(job.writer.archive.handle)
        for name in (0, 4711):
            _otf2.GlobalDefWriter_WriteParameter(writer, 7, name, otf2.ParameterType.STRING)
    assert {fault["kind"]: fault["detail"] for fault in check(lab, "run")["faults"]} == {
        "repeated_definition": "parameter 7", "dangling_definition": "string 4711"}


def test_damaged_empty_and_missing(lab):
    plant(lab, lambda *_: None)
    events = lab.directory / "run/traces/1.evt"
    events.write_bytes(events.read_bytes()[:40])
    assert faults(lab, "run") == {"damaged": 1}
    with foreign_job(lab.directory / "empty", 1) as job:
        job.writer.archive._update_timestamps(0)
    assert faults(lab, "empty") == {"empty": 1}
    assert "no events" in lab.furrow("analyze", "empty", status=2).stderr
    assert "cannot open" in lab.furrow("check", "nowhere", status=2).stderr
    assert "TMPDIR" in lab.furrow("check", "run", env={"TMPDIR": "nowhere"}, status=2).stderr


def test_receives_match_in_the_order_of_posting(lab):
    def sound(job, a, b):
        a.send(1, size=1).send(1, size=2)
        b.post(1).post(2).post(3).complete(2, 0, 12, size=2).complete(1, 0, 13, size=1)
        b.events.mpi_request_cancelled(13, 3)
        a.events.mpi_isend(10, 1, job.world, 0, 3, 1)
        a.events.mpi_request_cancelled(11, 1)

    plant(lab, sound)
    verdict = check(lab, "run")
    assert (verdict["faults"], verdict["messages"]) == ([], 3) and not judge_objects(lab)


def test_other_threads_and_other_communicators(lab):
    def sound(job, a, b):
        backwards = job.communicator("backwards", [b, a])
        a.send(0, comm=backwards, size=1).send(1, size=2)
        b.post(1).receive(1, 12, comm=backwards, size=1)
        helper = Thread(job, 1, "progress")
        helper.work("idle", 12).complete(1, 0, 13, size=2)

    plant(lab, sound)
    verdict = check(lab, "run")
    assert (verdict["faults"], verdict["messages"]) == ([], 3) and not judge_objects(lab)


def test_a_receive_that_stays_open_for_the_whole_run(lab):
    def sound(job, a, b):
        b.post(0)
        for tag in range(1, 1500):
            a.send(1, tag + 10, tag=tag, size=tag)
            b.post(1).complete(1, 0, tag + 10, tag=tag, size=tag)
        a.send(1)
        b.complete(0, 0, 2000)

    plant(lab, sound)
    verdict = check(lab, "run")
    assert (verdict["faults"], verdict["messages"]) == ([], 1501)


def test_declared_gaps_and_cut_runs_are_no_faults(lab):
    plant(lab, lambda job, a, b: (a.send(1).collective("Barrier", 12), b.post(1)))
    assert faults(lab, "run") == {"unreceived": 1, "collective_absent": 1, "request_open": 1}
    assert faults(lab, "--cut-short", "run") == {}
    with foreign_job(lab.directory / "gaps", 2) as job:
        job.ranks[0].send(1, 5)
        job.lack_messages()
    verdict = check(lab, "gaps")
    assert (verdict["faults"], verdict["communication_complete"]) == ([], False)


def test_clock_error(lab):
    plant(lab, lambda job, a, b: (a.work("w", 15).send(1), b.receive(0, 12)))
    assert faults(lab, "--clock-error", "2.9ms", "run") == {"early_message": 1}
    assert faults(lab, "--clock-error", "3ms", "run") == {}


def test_a_real_job_and_its_stored_clock_error(lab):
    mpi = Mpi(lab, "openmpi")
    result = mpi.trace(2, mpi.build("../analysis/delays.c"), "waitall")
    verdict, summary = check(lab, result.directory), result.judge()
    assert verdict["faults"] == []
    assert (verdict["messages"], verdict["events"]) == (8, sum(summary["events"].values()))

    plant(lab, lambda job, a, b: (a.work("w", 15).send(1), b.receive(0, 12)))
    profile = result.profile
    for error_ns, expected in ((2_900_000, {"early_message": 1}), (3_000_000, {})):
        profile["processes"][1]["clock_error_ns"] = error_ns
        (lab.directory / "run/profile.json").write_text(json.dumps(profile))
        assert faults(lab, "run") == expected
