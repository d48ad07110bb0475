"""furrow analyze: real programs with planted delays, and written traces with exact answers."""
import json
import os
import pty
import signal
import subprocess
import time
from collections import defaultdict

import pytest
from otf2 import MeasurementMode, Paradigm, RegionRole
from pytest import approx

from foreign_trace import Thread, foreign_job
from lab import PROGRAMS
from mpi_lab import Mpi

MS = 10**6


def runs(lab, *arguments):
    return json.loads(lab.furrow("analyze", "--format", "json", *arguments).stdout)["runs"]


def analyze(lab, *arguments):
    return runs(lab, *arguments)[-1]["analysis"]


def gist(finding):
    cause = finding["cause"]
    return (finding["kind"], finding["lost_ns"] / MS, ";".join(finding["path"]), finding["ranks"],
            cause and (";".join(cause["path"]), cause["ranks"], cause["ns"] / MS))


def gists(lab, *arguments):
    return [gist(finding) for finding in analyze(lab, *arguments)["findings"]]


def critical_path(analysis):
    return {";".join(part["path"]): part["ns"] / MS for part in analysis["critical_path"]["parts"]}


def play(lab, scenario, ranks, family="openmpi"):
    """The result, and what the program measured: {"arrives": {rank: [seconds]}, "worked": ...}"""
    mpi = Mpi(lab, family)
    result = mpi.trace(ranks, mpi.build("../analysis/delays.c"), scenario)
    measured = defaultdict(lambda: defaultdict(list))
    for what, rank, seconds in map(str.split, result.stdout.splitlines()):
        measured[what][int(rank)].append(float(seconds))
    return result, measured


def waiting_for_rank_0(measured):
    arrives = measured["arrives"]
    return 1e9 * sum(max(0, late - own) for times in arrives.values()
                     for late, own in zip(arrives[0], times))


@pytest.mark.parametrize("scenario, ranks, family, kind, path", [
    ("late_sender", 3, "openmpi", "late_sender", "main;pass_on;MPI_Recv"),
    ("late_receiver", 2, "openmpi", "late_receiver", "main;hand_over;MPI_Ssend"),
    ("waitall", 2, "mpich", "late_sender", "main;swap_halos;MPI_Waitall"),
    ("collective", 3, "openmpi", "wait_at_collective", "main;add_up;MPI_Allreduce"),
])
def test_planted_delay(lab, scenario, ranks, family, kind, path):
    result, measured = play(lab, scenario, ranks, family)
    analysis = analyze(lab, result.directory)
    finding = analysis["findings"][0]
    assert (finding["kind"], ";".join(finding["path"])) == (kind, path)
    assert finding["ranks"] == list(range(1, ranks))
    assert finding["lost_ns"] == approx(waiting_for_rank_0(measured), rel=0.05)
    source = (PROGRAMS / "analysis/delays.c").read_text().splitlines()
    assert finding["file"].endswith("delays.c")
    assert finding["path"][-1] + "(" in source[finding["line"] - 1]
    assert (finding["cause"]["path"], finding["cause"]["ranks"]) == (["main", "extra_work"], [0])

    worked = [seconds for seconds, in measured["worked"].values()]
    efficiency, on_path = analysis["efficiency"], critical_path(analysis)
    assert efficiency["load_balance"] == approx(sum(worked) / ranks / max(worked), rel=0.05)
    assert efficiency["communication"] == approx(max(worked) * 1e9 / analysis["runtime_ns"], 0.05)
    assert on_path["main;extra_work"] + on_path["main;common_work"] == approx(
        1000 * max(worked), rel=0.05)


def test_a_balanced_program_gets_no_finding(lab):
    """A run in which the machine itself held a rank back does not count."""
    for _ in range(5):
        result, measured = play(lab, "balanced", 2)
        analysis = analyze(lab, result.directory)
        skew = sum(abs(a - b) for a, b in zip(*measured["arrives"].values()))
        if skew < 0.01 and analysis["efficiency"]["communication"] > 0.97:
            assert analysis["findings"] == []
            assert "No findings" in lab.furrow("analyze", result.directory).stdout
            return
    pytest.skip("the machine is too busy to run two ranks evenly")


@pytest.fixture
def chain(lab):
    """Rank 2 waits for rank 1, which waits for rank 0, whose extra work is over by then."""
    with foreign_job(lab.directory / "run", 3) as job:
        a, b, c = job.ranks
        with a.inside("refine", source_file="/src/mesh.c", begin_line_number=40):
            a.work("split", 10).work("sort", 20).work("link", 30)
        a.work("solve", 80).send(1, 81)
        b.work("solve", 50).receive(0, 82).send(2, 83)
        c.work("solve", 50).receive(1, 84).work("write", 100)
    return lab.directory / "run"


def test_text(lab, chain):
    assert lab.furrow("analyze", "--top", "3", "run").stdout == """\
run: 100 ms on 3 ranks

Findings, with time summed over threads

 1. 62.0 ms lost. Ranks 1-2 wait in MPI_Recv for a late sender, because of extra time in refine \
on rank 0.
    Where:  MPI_Recv, ranks 1-2
    Cause:  refine, mesh.c:40, rank 0 (explains 60.0 ms)
    Detail: 2 waits, the longest 32.0 ms; 20.7% of all threads' time.
    Try:    Send sooner or even out the work; or post the receive early and compute before \
waiting for it.

Parallel efficiency           65.3%  of the time is computation
  Load balance                81.7%  the average thread's computation against the busiest's
  Communication efficiency    80.0%  of the busiest thread's time is computation

Critical path, 100 ms: only time saved here shortens the run
     Self   Share  Imbalance  Call path
  50.0 ms   50.0%          -  solve, rank 0
  16.0 ms   16.0%    10.7 ms  write, rank 2
  10.0 ms   10.0%    6.67 ms  refine > split, mesh.c:40, rank 0
"""


def test_no_conclusion_below_the_clock_error_or_the_threshold(lab, chain):
    assert [lost for _, lost, *_ in gists(lab, "--clock-error", "30ms", chain)] == [32]
    assert gists(lab, "--clock-error", "32ms", chain) == []
    assert gists(lab, "--min-percent", "21", chain) == []


def test_a_message_from_the_future_bounds_the_clock_error(lab):
    with foreign_job(lab.directory / "run", 2) as job:
        a, b = job.ranks
        a.work("w", 20).send(1).work("w", 28).send(1).work("w", 70).send(1)
        b.work("w", 5).receive(0, 10).work("w", 20).receive(0, 30).receive(0, 70)
    analysis = analyze(lab, "run")
    assert analysis["clock_error_ns"] == 10 * MS and "clocks" in analysis["notes"][0]
    assert [finding["lost_ns"] for finding in analysis["findings"]] == [40 * MS]


def test_imbalance_that_moves_between_ranks_and_is_sampled(lab):
    """Every rank works as much as the others, so no profile shows it."""
    rounds = 900
    with foreign_job(lab.directory / "run", 3) as job:
        for step in range(rounds):
            for number, rank in enumerate(job.ranks):
                if step % 3 == number:
                    rank.work("adapt", rank.now + 3)
                rank.work("solve", rank.now + 6).collective("Allreduce", 10 * step + 10)
    analysis = analyze(lab, "run")
    assert [gist(finding) for finding in analysis["findings"]] == [
        ("wait_at_collective", 6 * rounds, "MPI_Allreduce", [0, 1, 2],
         ("adapt", [0, 1, 2], approx(6 * rounds, rel=0.01)))]
    assert analysis["efficiency"] == {"parallel": 0.7, "load_balance": 1, "communication": 0.7}
    assert critical_path(analysis) == {"solve": 6 * rounds, "adapt": 3 * rounds,
                                       "MPI_Allreduce": rounds}


def test_only_those_wait_who_need_the_latecomer(lab):
    with foreign_job(lab.directory / "run", 3) as job:
        a, b, c = job.ranks
        a.work("read", 20).collective("Bcast", 21, root=0).collective("Reduce", 61, root=0)
        b.collective("Bcast", 22, root=0).collective("Reduce", 23, root=0)
        c.work("slow", 59).collective("Bcast", 60, root=0).collective("Reduce", 61, root=0)
    assert [found[:4] for found in gists(lab, "run")] == [
        ("wait_at_collective", 39, "MPI_Reduce", [0]), ("wait_at_collective", 20, "MPI_Bcast", [1])]


def test_probes_finalize_and_start_up(lab):
    with foreign_job(lab.directory / "run", 2) as job:
        a, b = job.ranks
        mpi = {"paradigm": Paradigm.MPI}
        a.work("load", 40).work("MPI_Init", 50, **mpi).work("pack", 70).send(1, 71)
        a.work("MPI_Finalize", 110, **mpi)
        b.work("MPI_Init", 50, **mpi).work("MPI_Probe", 71, **mpi).receive(0, 72)
        b.work("write", 100).work("MPI_Finalize", 110, **mpi)
    analysis = analyze(lab, "run")
    assert [gist(finding) for finding in analysis["findings"]] == [
        ("wait_at_collective", 29, "MPI_Finalize", [0], ("write", [1], approx(28, abs=1))),
        ("late_sender", 20, "MPI_Probe", [1], ("pack", [0], 20))]
    assert (analysis["runtime_ns"], analysis["critical_path"]["ns"]) == (50 * MS, 110 * MS)


def test_openmp_barriers(lab):
    with foreign_job(lab.directory / "run", 1) as job:
        threads = [job.ranks[0], *(Thread(job, 0, f"OMP thread {n}") for n in (1, 2))]
        job.everyone(threads, Paradigm.OPENMP)
        team = job.communicator("team", threads, Paradigm.OPENMP)
        master = threads[0]
        for start in (0, 50):
            master.work("serial", start + 10).events.thread_fork(master.now, Paradigm.OPENMP, 3)
            for thread, length in zip(threads, (10, 10, 40)):
                thread.now = start + 10
                thread.events.thread_team_begin(thread.now, team)
                with thread.inside("!$omp parallel @a.c:3", paradigm=Paradigm.OPENMP):
                    thread.work("!$omp for @a.c:3", thread.now + length)
                    thread.work("!$omp implicit barrier @a.c:9", start + 50, source_file="a.c",
                                begin_line_number=9, paradigm=Paradigm.OPENMP,
                                region_role=RegionRole.IMPLICIT_BARRIER)
                thread.events.thread_team_end(thread.now, team)
            master.events.thread_join(master.now, Paradigm.OPENMP)
    analysis = analyze(lab, "run")
    finding, = analysis["findings"]
    loop = "!$omp parallel @a.c:3;!$omp for @a.c:3"
    assert gist(finding) == ("wait_at_barrier", 120,
                             "!$omp parallel @a.c:3;!$omp implicit barrier @a.c:9", [0],
                             (loop, [0], 120))
    assert (finding["file"], finding["line"]) == ("a.c", 9) and "thread 2" in finding["sentence"]
    assert critical_path(analysis) == {loop: 80, "serial": 20}
    assert analysis["efficiency"]["parallel"] == approx(140 / 300)


def test_a_pause_invents_no_waits(lab):
    """Rank 0 misses a message and a collective, which must not shift the later ones."""
    with foreign_job(lab.directory / "run", 2) as job:
        job.lack_messages()
        a, b = job.ranks
        a.events.measurement_on_off(0, MeasurementMode.OFF)
        a.events.measurement_on_off(30, MeasurementMode.ON)
        a.now = 30
        a.work("pack", 60).send(1).work("solve", 100).collective("Barrier", 100)
        b.receive(0, 10).collective("Barrier", 20).work("pack", 40).receive(0, 60)
        b.work("solve", 90).collective("Barrier", 100)
    analysis = analyze(lab, "run")
    assert [gist(finding)[:2] for finding in analysis["findings"]] == [
        ("late_sender", 20), ("wait_at_collective", 10)]
    assert analysis["efficiency"]["communication"] == 1
    assert "paused or cut" in analysis["notes"][0]


def test_a_damaged_location_gives_the_readable_part(lab, chain):
    events = chain / "traces/2.evt"
    events.write_bytes(events.read_bytes()[:30])
    analysis = analyze(lab, chain)
    assert [gist(finding)[:4] for finding in analysis["findings"]] == [
        ("late_sender", 30, "MPI_Recv", [1])]
    assert "2.evt is cut short" in analysis["notes"][0]


def test_scaling(lab):
    for size, work, wall in ((4, 30, 40), (1, 100, 100)):
        with foreign_job(lab.directory / f"on{size}", size) as job:
            for rank in job.ranks:
                rank.work("solve", work).collective("Barrier", wall)
    small, large = runs(lab, "on4", "on1")
    assert (small["run"], small["speedup"], large["speedup"]) == ("on1", 1, 2.5)
    assert large["scaling_efficiency"] == large["global_efficiency"] == 0.625
    assert large["computation_scaling"] == approx(100 / 120)
    assert runs(lab, "--weak", "on4", "on1")[1]["scaling_efficiency"] == 2.5
    assert lab.furrow("analyze", "on4", "on1").stdout.splitlines()[3].split() == (
        "4 40.0 ms 2.50 62.5% 62.5% 83.3% 75.0% 100.0% 75.0% on4".split())


def test_a_serial_run_with_awkward_names(lab):
    names = ['"quoted", \\', "bell\a\x1b[2J", "broken\udcff"]
    result = lab.trace(lab.build("analysis/names.c"), *names)
    analysis = analyze(lab, result.directory)
    assert analysis["findings"] == []
    assert {f"main;{name}" for name in (*names[:2], "broken\\xff")} <= set(critical_path(analysis))
    text = lab.furrow("analyze", result.directory).stdout
    assert "one thread" in text and "bell\\x07\\x1b[2J" in text and "efficiency" not in text


def test_progress_on_a_terminal_is_wiped(lab):
    """The command is held back, by stopping it, until a second has passed."""
    result = lab.trace(lab.build("../bench/programs/recursion.c"), 30, 1, 1, throttle="off")
    screen, terminal = pty.openpty()
    output = lab.directory / "dump.txt"
    with output.open("w") as file:
        dump = subprocess.Popen(["furrow", "dump", "--depth", "14", result.directory], env=lab.env,
                                stdout=file, stderr=terminal)
    lab.started.append(dump)
    while not output.stat().st_size and dump.poll() is None:
        time.sleep(0.001)
    dump.send_signal(signal.SIGSTOP)
    time.sleep(1.1)
    dump.send_signal(signal.SIGCONT)
    assert dump.wait(60) == 0
    os.write(terminal, b".")
    shown = b""
    while not shown.endswith(b"."):
        shown += os.read(screen, 4096)
    assert b"furrow: reading events, " in shown and shown.endswith(b"%\r\x1b[K.")


@pytest.mark.parametrize("arguments, message", [
    ("", "needs a run"),
    ("--top 0 run", "--top takes"),
    ("--min-percent 2x run", "from 0 to 100"),
    ("--clock-error soon run", "takes a time"),
    ("--wek run", "did you mean --weak"),
    ("run nowhere", "cannot open nowhere"),
])
def test_bad_arguments(lab, chain, arguments, message):
    assert message in lab.furrow("analyze", *arguments.split(), status=2).stderr
