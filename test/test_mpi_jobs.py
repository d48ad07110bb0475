"""MPI jobs as wholes: how they begin and end, their clocks, and getting Furrow into them."""
import os
import shutil

import pytest

from mpi_lab import FAMILIES, Mpi, Records, judge_complete


@pytest.fixture(params=FAMILIES)
def mpi(lab, request):
    return Mpi(lab, request.param)


def results_in(lab):
    return sorted(path.name for path in lab.directory.iterdir() if path.is_dir())


def build_empty(lab, flag):
    lab.run("gcc", flag, "-xc", "-", "-o", "empty", input="int main(void) {}", check=True)
    return "./empty"


def test_64_ranks_and_calls_before_and_after_mpi(mpi):
    result = mpi.live(64, "ring")
    summary = judge_complete(result, 64)
    assert summary["processes"] == 64 and summary["paths"] == result.tree()
    for path in "MPI_Initialized", "MPI_Finalize", "ask_if_finalized;MPI_Finalized":
        assert summary["paths"]["main;ring;" + path] == 64
    assert results_in(mpi.lab) == ["result1"]


def test_finalize_from_atexit_or_never(mpi):
    assert judge_complete(mpi.live(2, "at_exit"), 2)["calls"]["MPI_Finalize"] == 2
    result = mpi.live(1, "unfinalized", status=None)
    assert "MPI_Finalize" not in judge_complete(result, 1)["calls"]


def test_requests_move_between_threads(mpi):
    result = mpi.live(1, "threads")
    assert judge_complete(result, 3 * 201)["locations"] == 4
    assert sorted(Records(result).received("MPI_Wait", 0)) == [(0, 100 + i, 4) for i in range(3)]


def test_counters_beside_messages(mpi):
    result = mpi.live(2, "sizes", env={"FURROW_COUNTERS": "rusage::minor_faults,rusage::nothing"})
    judge_complete(result, 2 * (1 + 16 * 60))
    assert result.tree()["main;sizes;MPI_Finalize"] == 2 and result.notes == ""
    assert result.stderr.count("rusage::nothing is missing") == 1


def test_a_session_without_the_world(lab):
    judge_complete(Mpi(lab, "mpich").live(2, "session"), 2)


def test_missing_messages_are_declared(mpi):
    paused = mpi.live(2, "paused").judge()
    assert (paused["communication_complete"], paused["messages"]) == (False, 4)
    freed = mpi.live(2, "freed_receive")
    assert not freed.judge()["communication_complete"] and "missing from the trace" in freed.notes


def test_an_error_in_a_status(mpi):
    result = mpi.live(2, "truncated")
    assert not result.judge()["communication_complete"]
    assert Records(result).received("truncated", 0) == [(1, 0, 4), (1, 1, 4), (1, 3, 4)]


@pytest.mark.parametrize("life, last_call", [("aborted", ";MPI_Abort"), ("crashed", ""),
                                             ("killed", "")])
def test_recovery_shows_where_each_rank_was(mpi, life, last_call):
    result = mpi.live(3, life, status=None)
    assert result.status != 0
    mpi.lab.furrow("recover", result.directory)
    assert result.last_stacks() == [
        f"main;{life}{last_call}", *[f"main;{life};strand_others;MPI_Sendrecv_replace"] * 2]
    summary = result.judge("--cut-short")
    assert (summary["communication_complete"], summary["messages"]) == (False, 5)


def test_a_launcher_that_is_not_recognised(mpi):
    """The program gets back the variable that was hidden while Furrow started."""
    size = "OMPI_COMM_WORLD_SIZE" if mpi.family == "openmpi" else "PMI_SIZE"
    result = mpi.launch(3, "env", "-u", size, f"RESTORE={size}=3", "furrow", "run",
                        mpi.build("lives.c"), "ring")
    assert judge_complete(result, 3)["processes"] == 3
    assert results_in(mpi.lab) == ["result1"]


def test_ranks_that_do_not_record_hold_up_nobody(mpi):
    off, unwritable = ["env", "FURROW_OFF=1"], ["env", "FURROW_OUTPUT=/dev/null/result"]
    result = mpi.launch_each([off, [], unwritable, []], mpi.build("lives.c"), "ring")
    mpi.lab.furrow("recover", result.directory)
    assert [process["number"] for process in result.profile["processes"]] == [1, 3]
    assert not result.judge()["communication_complete"]
    assert not mpi.live(2, "ring", off="true").directory.exists()


@pytest.mark.parametrize("cpu_clock, ppm", [("true", 0), ("false", 5000)])
def test_clocks_are_aligned(mpi, lab, cpu_clock, ppm):
    """Ranks 0 and 1 share a node. The others' clocks are seconds off, and may drift."""
    unshare = ["unshare", "--time", "--fork", "--monotonic"]
    if lab.run(*unshare, 1, "true").returncode != 0:
        pytest.skip("time namespaces need privileges that this user lacks")
    skew = lab.build("mpi/skew.c", flags=["-shared", "-fPIC"], instrument=False, libs=[])
    nodes = [[*unshare, 10 * abs(seconds), "env", f"LD_PRELOAD={skew}", f"SKEW_SECONDS={seconds}",
              f"SKEW_PPM={drift}"] for seconds, drift in ((3, ppm), (-5, -ppm))]
    result = mpi.launch_each([[], [], *nodes], mpi.build("lives.c"), "slow_ring",
                             cpu_clock=cpu_clock)
    errors = [process.get("clock_error_ns", 0) for process in result.profile["processes"]]
    assert errors[:2] == [0, 0] and all(0 < error < 100_000_000 for error in errors[2:])
    trace = Records(result)
    for sender, receiver in (0, 1), (1, 2), (2, 3), (3, 0):
        sends = trace.within("pass_round", sender, "MPI_SEND")
        receives = trace.within("pass_round", receiver, "MPI_RECV")
        assert len(sends) == len(receives) == 21
        assert min(last.time - first.time for first, last in zip(sends, receives)) >= -max(
            errors[sender], errors[receiver])


def test_linked_through_pkg_config(mpi, lab):
    flags = lab.pkg_config("--cflags", "--libs", f"furrow-mpi-{mpi.family}")
    judge_complete(mpi.launch(2, mpi.build("lives.c", *flags), "ring"), 2)
    judge_complete(mpi.launch(2, mpi.build("bindings.F90", "-DMODULE", *flags)), 10)


def test_the_example_through_cmake(lab):
    mpi = Mpi(lab, "mpich" if "mpich" in "".join(lab.pkg_config("--libs", "furrow-mpi"))
              else "openmpi")
    lab.run("cmake", "-S", next(lab.prefix.rglob("examples")), "-B", ".",
            f"-DCMAKE_PREFIX_PATH={lab.prefix}", check=True)
    lab.run("cmake", "--build", ".", "--target", "halo", check=True)
    assert judge_complete(mpi.launch(2, "./halo"), 400)["paths"]["main;exchange;MPI_Waitall"] == 200


def test_plain_furrow_says_what_is_missing(mpi, lab):
    result = mpi.launch(2, mpi.build("lives.c", *lab.pkg_config("--libs", "furrow")), "ring")
    assert "furrow-mpi" in result.notes and result.judge()["processes"] == 2


def test_wrappers_for_another_mpi_say_so_and_do_no_harm(mpi, lab):
    Mpi(lab, mpi.other)
    flags = lab.pkg_config("--libs", f"furrow-mpi-{mpi.other}")
    for command in (["furrow", "run", f"--mpi={mpi.other}", mpi.build("bindings.F90", "-DF08")],
                    [mpi.build("lives.c", *flags), "ring"]):
        assert "MPI is not recorded: these wrappers are for" in mpi.launch(2, *command).stderr


def test_scripts_and_children_leave_nothing(mpi, lab):
    script = lab.directory / "job.sh"
    script.write_text(f"#!/bin/sh\nls >/dev/null\n{mpi.build('lives.c')} children\nls >/dev/null\n")
    script.chmod(0o755)
    judge_complete(mpi.trace(2, script), 2)
    alone = lab.trace("furrow", "run", mpi.build("lives.c"), "children")
    judge_complete(alone, 1)
    assert results_in(lab) == ["result1", "result2"]


def test_mpi_is_found_behind_a_library(mpi, lab):
    library = mpi.build("lives.c", "-shared", "-fPIC")
    lab.run("gcc", "-o", "app", library, check=True)
    assert "libmpi" not in lab.run("readelf", "-d", "app").stdout
    judge_complete(lab.trace("furrow", "run", "./app", "ring"), 1)


def test_python_loads_mpi_late(lab):
    if lab.run("/usr/bin/python3", "-c", "import mpi4py").returncode != 0:
        pytest.skip("python3-mpi4py is not installed")
    mpi = Mpi(lab, "openmpi")
    judge_complete(mpi.trace(2, "/usr/bin/python3", lab.programs / "mpi/loads_mpi.py"), 2)


def test_run_passes_on_options_arguments_and_status(lab):
    done = lab.furrow("run", "--trace-limit", "1M", "--quiet", "--trace=off", "sh", "-c",
                      'echo $FURROW_TRACE_LIMIT $FURROW_QUIET $FURROW_TRACE "$1"; exit 9', "sh",
                      "--help", status=9)
    assert (done.stdout, done.stderr, results_in(lab)) == ("1M true off --help\n", "", [])
    assert "--trace-job-limit=SIZE" in lab.furrow("run", "--help").stdout


def test_run_records_an_instrumented_program_from_a_path_with_blanks(lab):
    moved = shutil.copytree(lab.prefix, lab.directory / "two words", symlinks=True)
    result = lab.trace(moved / "bin/furrow", "run", build_empty(lab, "-finstrument-functions"))
    assert result.calls() == {"main": 1} and "neither" not in result.stderr


@pytest.mark.parametrize("arguments, message", [
    ([], "run needs a program"),
    (["./missing"], "no such executable"),
    (["--trace-limt=1G", "true"], "did you mean --trace-limit?"),
    (["--trace-limit=much", "true"], '"much"'),
    (["--mpi=lam", "true"], "no wrappers for --mpi=lam"),
])
def test_run_refuses_a_wrong_command_line(lab, arguments, message):
    assert message in lab.furrow("run", *arguments, status=2).stderr


def test_run_explains_a_static_program(lab):
    program = build_empty(lab, "-static")
    assert "is linked statically" in lab.furrow("run", program, status=2).stderr


def test_run_explains_a_setgid_program(lab):
    if os.getuid() != 0:
        pytest.skip("only root can give a file to another group")
    program = shutil.copy(shutil.which("true"), lab.directory)
    os.chown(program, -1, os.getgid() + 1)
    os.chmod(program, 0o2750)
    assert "is setuid, setgid" in lab.furrow("run", program, status=2).stderr
