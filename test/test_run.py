"""Which process `furrow run` records: the program, and nothing that it or its launcher starts."""
import os
import shutil

import pytest

EVERYTHING = ["--io", "--memory", "--monitor", "--locks"]
OPTIONS = pytest.mark.parametrize("options", [[], EVERYTHING], ids=["default", "everything"])


@pytest.fixture
def starter(lab):
    return lab.build("runtime/starter.c", instrument=False, libs=[])


@pytest.fixture
def parallel(lab):
    return [lab.build("threads/openmp.c", flags=["-fopenmp"], instrument=False, libs=[]), "paths"]


def results(lab, options, *command):
    """All that a run leaves, each of which must be a finished result."""
    done = lab.furrow("run", *options, "--", *command, env={"OMP_WAIT_POLICY": "passive"})
    found = [lab.result(path, 0, done.stdout) for path in sorted(lab.directory.iterdir())]
    for result in found:
        assert result.profile and not (result.directory / "journal").exists()
    return found


def forks(result):
    return sum(calls for name, calls in result.calls().items() if name.startswith("!$omp parallel"))


@OPTIONS
def test_what_the_program_starts_leaves_nothing(lab, options, starter, parallel):
    [result] = results(lab, options, starter, "children", *parallel)
    assert len(result.profile["processes"]) == 1 and forks(result) == 0


@OPTIONS
@pytest.mark.parametrize("launcher", [["env", "A=1"], ["nice"], ["timeout", "60"],
                                      ["sh", "-c", 'ls | sort; "$0" "$@"; cat /dev/null'],
                                      ["bash", "-c", 'date; exec "$0" "$@"']],
                         ids=lambda words: words[0])
def test_launchers_and_scripts_pass_the_recording_on(lab, options, launcher, parallel):
    [result] = results(lab, options, *launcher, *parallel)
    assert result.directory.name.startswith("furrow-openmp-") and forks(result) == 9


def test_an_unknown_launcher_gives_its_place_to_the_program(lab, starter, parallel):
    [result] = results(lab, [], starter, "launches", starter, "launches", *parallel)
    assert forks(result) == 9 and result.process["ending"] == "exit"
    assert len(result.profile["processes"]) == 1


def test_ranks_behind_an_unknown_launcher(lab, starter, parallel):
    for rank in range(2):
        result = lab.trace("furrow", "run", "--", starter, "launches", *parallel, output="job",
                           env=lab.slurm(rank, 2))
    assert [process["number"] for process in result.profile["processes"]] == [0, 1]
    assert forks(result) == 18 and os.listdir(lab.directory) == ["job"]


@OPTIONS
def test_a_program_that_becomes_another_is_finished(lab, options, starter):
    [result] = results(lab, options, starter, "works_then_launches", "echo", "hello")
    assert result.stdout == "hello\n" and result.calls()["pthread_join"] == 2
    result.judge()


def test_a_scripts_own_programs_are_recorded_when_more_is_asked_for(lab, starter):
    [result] = results(lab, ["--memory"], "sh", "-c", f"ls; {starter} children true; ls")
    assert result.directory.name.startswith("furrow-starter-")


def test_a_program_that_records_nothing_has_a_summary(lab):
    [result] = results(lab, [], shutil.which("sleep"), "0.1")
    assert result.process["wall_ns"] >= 10**8 and result.notes == ""


def test_a_setuid_program_is_refused(lab):
    if os.getuid() != 0:
        pytest.skip("only root can make a program setuid to somebody else")
    program = shutil.copy(shutil.which("true"), lab.directory)
    os.chown(program, 1, 1)
    os.chmod(program, 0o4755)
    assert "setuid" in lab.furrow("run", "--", program, status=2).stderr


def habits(lab, *flags):
    return lab.build("runtime/habits.c", flags=["-Wl,-z,now", *flags], instrument=False, libs=[])


@OPTIONS
@pytest.mark.parametrize("habit", ["probes_for_mpi", "watches_signals", "logs_on_a_small_stack"])
def test_the_program_is_unharmed(lab, options, habit):
    assert len(results(lab, options, habits(lab), habit)) == 1


def test_a_weak_symbol_of_mpi_stays_undefined(lab):
    assert len(results(lab, [], habits(lab, "-DWEAKLY"), "probes_for_mpi")) == 1


def test_serial_stubs_of_mpi_are_called(lab):
    (lab.directory / "stubs.c").write_text("int MPI_Init(void *a, void *b) { return 7; }")
    (lab.directory / "app.c").write_text(
        "int MPI_Init(void *, void *); int main(void) { return MPI_Init(0, 0); }")
    lab.output_of("sh", "-c", "gcc -shared -fPIC stubs.c -o stubs.so && gcc app.c ./stubs.so")
    assert lab.trace("furrow", "run", "--", "./a.out", status=7).calls() == {}


def test_a_childs_first_event_may_be_a_thread(lab):
    [result] = results(lab, [], habits(lab), "has_threads_before_and_after_a_fork")
    assert result.calls() == result.judge()["calls"] == {"pthread_create": 2, "pthread_join": 2}


@OPTIONS
def test_a_program_with_address_sanitizer_runs(lab, options):
    program = habits(lab, "-fsanitize=address")
    lab.furrow("run", *options, "--", "sh", "-c", f"{program} none && exec {program} none")


def test_a_program_may_be_named_like_a_launcher(lab):
    shutil.copy(habits(lab), lab.directory / "flux")
    assert lab.trace("furrow", "run", "--", "./flux", "none").process["command"] == "./flux none"
