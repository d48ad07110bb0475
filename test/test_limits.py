"""The timeline may end early or start late. The profile stays exact."""
import resource

import pytest

from test_stack import under

PHASES = "runtime/phases.c"
CALLS = 200000


def exact_tree(scenario, calls=CALLS):
    return under(scenario, {path: count for phase in ("early", "middle", "late")
                            for path, count in ((phase, 1), (f"{phase};{phase}_step", calls))})


def phases_in_trace(result):
    return [path.split(";")[-1] for path in result.replay() if path.endswith("_step")]


def marks(lab, result):
    return lab.run("otf2-print", "-G", result.directory / "traces.otf2").stdout


@pytest.mark.parametrize("limit", [30000, 10**6, 4 * 10**6])
def test_trace_limit_counts_final_bytes(lab, limit):
    result = lab.trace(lab.build(PHASES), "hurried", CALLS, trace_limit=limit)
    assert 0.85 * limit < result.trace_bytes() <= limit
    assert result.tree() == exact_tree("hurried")
    assert phases_in_trace(result) == ["early_step"]
    assert "The timeline ends" in result.stderr and "trace_limit" in result.notes
    assert "The timeline ends" in marks(lab, result)
    assert not (result.directory / "journal").exists()


def test_threads_share_the_limit(lab):
    result = lab.trace(lab.build("runtime/threads.c"), "busy", CALLS, trace_limit=200000)
    assert 100000 < result.trace_bytes() <= 200000
    assert result.tree()["worker;leaf"] == 3 * CALLS
    result.judge()


def test_ranks_share_the_limit_of_the_job(lab):
    for rank in range(2):
        result = lab.trace(lab.build(PHASES), "hurried", CALLS, env=lab.slurm(rank, 2),
                           output="job", trace_job_limit=10**6)
    assert 0.85 * 10**6 < result.trace_bytes() <= 10**6
    assert result.tree(process=1) == exact_tree("hurried")
    assert "trace_job_limit" in result.notes


@pytest.mark.parametrize("limit", [100000, 3 * 10**6])
def test_flight_recorder(lab, limit):
    result = lab.trace(lab.build(PHASES), "hurried", CALLS, trace_last=limit)
    assert 0.85 * limit < result.trace_bytes() <= limit
    assert result.tree() == exact_tree("hurried")
    assert list(result.replay()) == ["main", "main;hurried", "main;hurried;late",
                                     "main;hurried;late;late_step"]
    assert "The timeline starts" in marks(lab, result) and "trace_last" in result.notes


def test_flight_recorder_takes_constant_space_and_survives_a_kill(lab):
    result = lab.trace(lab.build(PHASES), "killed", 10 * CALLS, trace_last=10**6)
    assert (result.directory / "journal/0.log").stat().st_size < 1.1 * 10**6
    lab.furrow("recover", result.directory)
    assert 0.85 * 10**6 < result.trace_bytes() <= 10**6
    assert phases_in_trace(result) == ["late_step"]
    assert result.calls()["early_step"] == 10 * CALLS


def test_flight_recorder_with_threads_that_come_and_go(lab):
    result = lab.trace(lab.build("runtime/hot.c"), "brief_threads", 200, trace_last=10**6,
                       env=lab.slurm(0, 2))
    assert (result.directory / "journal/0.log").stat().st_size < 1.5 * 10**6
    lab.furrow("recover", result.directory)
    assert 0.8 * 10**6 < result.trace_bytes() <= 10**6
    assert result.replay()["brief_worker"] == 3
    assert result.calls()["tiny"] == 200 * 15000


@pytest.mark.parametrize("calls", [10, 50000])
def test_delay_and_duration(lab, calls):
    result = lab.trace(lab.build(PHASES), "paced", calls, trace_delay="500ms", trace_duration=0.6)
    assert result.replay() == under("paced", {"middle": 1, "middle;middle_step": calls})
    assert result.tree() == exact_tree("paced", calls)
    assert "trace_delay" in result.notes and "trace_duration" in result.notes


def test_a_limit_on_file_size(lab):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))

    result = lab.trace(lab.build(PHASES), "hurried", CALLS, preexec_fn=limit_files)
    assert result.tree() == exact_tree("hurried")
    assert phases_in_trace(result) == ["early_step"]
    assert "The timeline ends" in result.stderr


def on_small_disk(lab, scenario):
    """Runs on a file system of 16 MiB, and copies the result off it."""
    (lab.directory / "disk").mkdir()
    mount = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if lab.run(*mount, "mount -t tmpfs tmpfs disk").returncode != 0:
        pytest.skip("a small disk cannot be mounted without user namespaces")
    done = lab.trace(*mount, "mount -t tmpfs -o size=16M tmpfs disk && "
                     f"{lab.build(PHASES)} {scenario} {CALLS} && cp -r disk/run .",
                     output="disk/run")
    return lab.result(lab.directory / "run"), done.stderr


def test_half_of_the_free_space_is_left_to_the_program(lab):
    result, stderr = on_small_disk(lab, "hurried")
    assert 4 << 20 < result.trace_bytes() <= 6 << 20
    assert result.tree() == exact_tree("hurried")
    assert phases_in_trace(result)[0] == "early_step"
    assert "half of the free disk space" in stderr


def test_a_disk_that_fills_up(lab):
    result, stderr = on_small_disk(lab, "fills_the_disk")
    expected = {"main": 1, "fills_the_disk": 1, "new_paths": 3001, "early": 1, "middle": 1,
                "late": 1, "early_step": CALLS, "middle_step": CALLS, "late_step": CALLS}
    assert result.calls() == expected
    assert "The timeline ends" in stderr
    short = result.replay()["main;fills_the_disk;early;early_step"]
    lab.furrow("recover", result.directory)
    assert short < result.replay()["main;fills_the_disk;early;early_step"] == CALLS
    assert result.calls() == expected
