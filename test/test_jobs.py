"""Ranks that a launcher starts share one result, and merge it as they end."""
import pytest

from test_stack import under

API = "runtime/api.c"
SCENARIOS = ["regions", "pauses", "long_name"]


@pytest.mark.parametrize("ranks", [3, 70])
def test_ranks_with_different_regions_and_marks(lab, ranks):
    program = lab.build(API)
    alone = [lab.trace(program, scenario).tree() for scenario in SCENARIOS]
    for rank in [*range(1, ranks), 0]:
        result = lab.trace(program, SCENARIOS[rank % 3], env=lab.slurm(rank, ranks), output="job")
        assert (result.stderr == "") == (rank != 0)
    assert [result.tree(process=rank) for rank in range(ranks)] == [
        alone[rank % 3] for rank in range(ranks)]
    assert result.judge()["paths"] == result.tree()
    dumped = lab.furrow("dump", "--format", "json", result.directory).stdout
    assert dumped.count('"done"') == len(range(0, ranks, 3))
    assert not (result.directory / "journal").exists()


def test_ranks_that_end_together(lab):
    program = lab.build("runtime/endings.c")
    started = [lab.start(program, "waits", 1, env=lab.slurm(rank, 40), output="job")
               for rank in range(40)]
    for process, _ in started:
        assert process.stdout.readline() == "ready\n"
    for process, _ in started:
        process.stdin.write("\n")
        process.stdin.flush()
    assert sum(len(process.communicate()[1].splitlines()) for process, _ in started) == 1
    started[0][1].check({path: 40 * calls for path, calls in
                         {**under("waits", {"work": 2}), "main;work": 1}.items()})


def test_a_rank_that_never_starts(lab):
    for rank in 0, 2:
        result = lab.trace(lab.build(API), "regions", env=lab.slurm(rank, 3), output="job")
    lab.furrow("recover", result.directory)
    assert "1 of the 3 ranks" in result.notes
    assert result.judge()["locations"] == 3


def test_the_directory_is_named_after_the_job_and_step(lab):
    for _ in range(2):
        for rank in range(2):
            lab.run(lab.build(API), "regions", env=lab.slurm(rank, 2))
    assert sorted(path.name for path in lab.directory.iterdir()) == [
        "furrow-api-4711.0", "furrow-api-4711.0-2"]
    assert all(len(lab.result(path).profile["processes"]) == 2 for path in lab.directory.iterdir())
