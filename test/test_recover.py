"""Runs that were killed or are still going, on friendly file systems and others."""
import shutil
import time

import pytest

from lab import TESTS

ENDINGS = "runtime/endings.c"
CALLS = 100000
WAITING = {"main": 1, "main;work": 1, "main;waits": 1, "main;waits;work": CALLS}
FINISHED = {**WAITING, "main;waits;work": 2 * CALLS}


def surroundings(lab, ways):
    library = lab.build(TESTS / "faults/surroundings.c", flags=["-shared", "-fPIC"],
                        instrument=False, libs=[])
    (lab.directory / "local").mkdir(exist_ok=True)
    return {"LD_PRELOAD": str(library), "SURROUNDINGS": ways,
            "TMPDIR": str(lab.directory / "local")}


def start_waiting(lab, **options):
    process, result = lab.start(lab.build(ENDINGS), "waits", CALLS, **options)
    assert process.stdout.readline() == "ready\n"
    return process, result


def killed(lab, **options):
    process, result = start_waiting(lab, **options)
    process.kill()
    process.wait()
    return result


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def contents(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_after_a_kill(lab):
    result = killed(lab)
    lab.furrow("recover", result.directory)
    assert result.tree() == result.replay() == WAITING
    assert result.last_stacks() == ["main;waits"]
    assert result.process["ending"] == "abrupt"
    assert not (result.directory / "journal").exists()


def test_after_a_kill_with_trace_off(lab):
    result = killed(lab, trace="off")
    assert sum(path.stat().st_size for path in result.directory.glob("journal/0.*")) < 100000
    lab.furrow("recover", result.directory)
    assert result.tree() == WAITING


def test_after_exit_at_once(lab, cc):
    result = lab.trace(lab.build(ENDINGS, cc), "exits_at_once", status=8)
    lab.furrow("recover", result.directory)
    result.check({"main": 1, "main;work": 1, "main;exits_at_once": 1})


def test_a_finished_directory_is_left_alone(lab):
    result = lab.trace(lab.build(ENDINGS), "exits", status=7)
    before = contents(result.directory)
    assert "nothing to recover" in lab.furrow("recover", result.directory).stderr
    assert contents(result.directory) == before


def test_other_directories_are_refused_and_left_alone(lab):
    (lab.directory / "thesis/journal").mkdir(parents=True)
    (lab.directory / "thesis/journal/1.log").write_text("dear diary" * 1000)
    (lab.directory / "thesis/traces").mkdir()
    (lab.directory / "thesis/traces/mine").write_text("precious")
    before = contents(lab.directory)
    assert "not a Furrow journal" in lab.furrow("recover", "thesis", status=2).stderr
    assert "not a result directory" in lab.furrow("recover", ".", status=2).stderr
    assert "No such file" in lab.furrow("recover", "nowhere", status=2).stderr
    assert contents(lab.directory) == before


def test_recovery_can_be_killed_at_each_change_that_it_makes(lab):
    result = lab.trace(lab.build("runtime/processes.c"), "killed_after_its_child", status=-9)
    expected = {"main": 1, "main;killed_after_its_child": 1, "in_child": 1}
    shutil.copytree(result.directory, lab.directory / "saved")
    for call in "rename", "unlink", "rmdir", "mkdir", "write":
        for number in range(1, 100):
            shutil.rmtree(result.directory)
            shutil.copytree(lab.directory / "saved", result.directory)
            interrupted = lab.run("strace", "-o", "/dev/null", "-e",
                                  f"inject=/^{call}:signal=KILL:when={number}",
                                  "furrow", "recover", result.directory)
            lab.furrow("recover", result.directory)
            assert result.tree() == result.replay() == expected
            assert len(list(result.directory.iterdir())) == 5
            if interrupted.returncode == 0:
                break
        assert 1 < number < 99


@pytest.mark.parametrize("ways", ["", "network"])
def test_reading_a_running_job(lab, ways):
    process, result = start_waiting(lab, env=surroundings(lab, ways))
    scratch = lab.directory / "scratch"
    scratch.mkdir()
    env = {"TMPDIR": str(scratch)}
    report = lab.furrow("report", result.directory, env=env).stdout
    assert "100,001" in report and "state so far" in report
    dumped = lab.furrow("dump", "--format", "json", result.directory, env=env).stdout
    assert dumped.count('"enter"') == CALLS + 3
    assert list(scratch.iterdir()) == []
    assert "still running" in lab.furrow("recover", result.directory, status=2).stderr
    assert [path.name for path in result.directory.iterdir()] == ["journal"]
    process.communicate("\n")
    assert result.tree() == FINISHED


def test_reading_a_busy_job(lab):
    process, result = lab.start(lab.build("runtime/random.c"), 2, 10**12, "ledger", trace_last="1M")
    assert process.stdout.readline() == "ready\n"
    for _ in range(10):
        assert "state so far" in lab.furrow("report", result.directory).stdout


@pytest.mark.parametrize("ways", ["network", "no-mmap no-fallocate"])
def test_without_a_mapping_in_the_result_directory(lab, ways):
    env = surroundings(lab, ways)
    process, result = start_waiting(lab, env=env)
    assert len(list((lab.directory / "local").iterdir())) == 1
    process.communicate("\n")
    assert result.tree() == result.replay() == FINISHED

    result = killed(lab, env=env)
    eventually(lambda: not list((lab.directory / "local").iterdir()))
    lab.furrow("recover", result.directory, env=surroundings(lab, "other-host"))
    assert result.tree() == result.replay() == WAITING
    assert not (result.directory / "journal").exists()


def test_from_another_host_a_job_may_always_be_alive(lab):
    process, result = start_waiting(lab, env=surroundings(lab, "network"))
    far = surroundings(lab, "other-host")
    eventually(lambda: "100,001" in lab.furrow("report", result.directory, env=far).stdout)
    assert "may still be running" in lab.furrow("recover", result.directory, env=far).stderr
    assert result.tree() == result.replay() == WAITING
    assert (result.directory / "journal/0.log").exists()
    process.communicate("\n")
    assert result.tree() == result.replay() == FINISHED
    assert not (result.directory / "journal").exists()


def test_an_earlier_result_is_never_touched(lab):
    program = lab.build(ENDINGS)
    first = lab.trace(program, "exits", status=7, output="same")
    killed(lab, output="same")
    before = contents(lab.directory)
    third = lab.trace(program, "survives", output="same")
    assert third.stderr.endswith(f" in {first.directory}-3\n")
    assert {path: path.read_bytes() for path in before} == before


def test_runs_that_start_together_do_not_mix(lab):
    processes = [lab.start(lab.build(ENDINGS), "waits", number, output="same")[0]
                 for number in range(1, 13)]
    for process in processes:
        process.communicate("\n")
    results = [lab.result(directory) for directory in lab.directory.glob("same*")]
    assert sorted(result.tree()["main;waits;work"] for result in results) == list(range(2, 26, 2))


def test_the_output_may_exist_or_lack_its_parents(lab):
    (lab.directory / "input.dat").write_text("mine")
    for output in ".", "a/b/c/":
        assert lab.trace(lab.build(ENDINGS), "work", output=output).tree()["main"] == 1
    assert (lab.directory / "input.dat").read_text() == "mine"


@pytest.mark.parametrize("output", ["/proc/furrow", "file", "file/below", "x" * 300])
def test_an_unwritable_output_gives_one_message(lab, output):
    (lab.directory / "file").write_text("mine")
    result = lab.trace(lab.build(ENDINGS), "exits", status=7, output=output)
    assert result.stdout == "buffered"
    assert "cannot write to" in result.stderr and len(result.stderr.splitlines()) == 1
