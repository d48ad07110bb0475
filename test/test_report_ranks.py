"""furrow report on MPI jobs: ranks compared, call sites, messages."""
import csv
import io
import random
import re

import pytest

from mpi_lab import FAMILIES, Mpi
from saved_profile import MS, Profile, as_json, report, saved

ENDS = ["min", "min_rank", "mean", "max", "max_rank"]


def job(trees, **facts):
    profile = Profile(ranks=len(trees), **facts)
    for tree in trees:
        profile.process(profile.thread(tree))
    return profile


def uneven(count, slow):
    works = [80 if rank == slow else 40 - rank % 3 for rank in range(count)]
    return job([{"main": (1, 120 * MS), "main;MPI_Init": (1, 20 * MS), "main;work": (1, ms * MS),
                 "main;MPI_Barrier": (1, (100 - ms) * MS)} for ms in works])


def ring(count):
    profile = job([{"main": (1, 1)}] * count)
    for rank, process in enumerate(profile.processes):
        process["messages"] = {"receiver": [(rank + 1) % count] * 2, "size_class": [0, 10],
                               "count": [5, 2], "bytes": [0, 2000]}
    return profile


def ends(row, key):
    return [row[f"{key}_{end}"] for end in ENDS]


def test_overview_says_who_is_slow_and_who_waits(lab):
    profile = uneven(100, slow=57)
    profile.processes[9]["clock_error_ns"] = 2500
    text = report(lab, profile.save(lab))
    assert "rank 57 is slowest (2.03 times the mean); rank 2 waits most (62%)" in text
    assert re.search(r"\n +57 +80.0 ms +20.0 ms +20.0 +MPI_Barrier +20.0 ms +node7\n", text)
    assert re.search(r"38.0 ms +2 +39.4 ms +80.0 ms +57 +2.03 +100 +work\n", text)
    assert "92 more ranks between" in text and "to within 2.50 us" in text
    assert len(text.splitlines()) < 45 and max(map(len, text.splitlines())) <= 100


def test_random_jobs_agree_with_their_ranks_one_by_one(lab):
    rng = random.Random(3)
    profile = Profile(ranks=5)
    for _ in range(6):  # the last is a forked child, and no rank
        threads = []
        for _ in range(2):
            own = {"a": 1}
            for _ in range(12):
                own[f"{rng.choice(list(own))};{rng.choice('abcdefghi')}"] = rng.randrange(1, 10**6)
            threads.append(profile.thread({
                path: (1, sum(ns for each, ns in own.items() if f"{each};".startswith(f"{path};")))
                for path in own}))
        profile.process(*threads)
    path = profile.save(lab)

    def rows(*options):
        section = as_json(lab, "--flat", "--tree", "--callers=b", *options, path)["sections"][0]
        paths = []
        for row in section["tree"]:
            paths.append((() if row["parent"] is None else paths[row["parent"]]) + (row["name"],))
        return {**dict(zip(paths, section["tree"])),
                **{row["name"]: row for row in section["flat"]},
                **{f"from {row['name']}": row for row in section["callers"]}}
    ranks = [rows("--rank", rank) for rank in range(5)]
    for name, row in rows("--over-ranks").items():
        for key in "self_ns", "total_ns":
            values = [rank[name][key] if name in rank else 0 for rank in ranks]
            least, least_rank, mean, most, most_rank = ends(row, key)
            assert (least, mean, most) == (min(values), sum(values) // 5, max(values))
            assert (values[least_rank], values[most_rank]) == (least, most)
            imbalance = pytest.approx(5 * most / sum(values)) if most else None
            assert row[f"{key}_imbalance"] == imbalance


def test_imbalance_sorts_by_the_time_it_costs(lab):
    path = job([{"even": (1, 900), "tiny": (1, 2), "costly": (1, 100)},
                {"even": (1, 900), "costly": (1, 200)}]).save(lab)
    rows = list(csv.DictReader(io.StringIO(report(lab, "--sort=imbalance", "--format=csv", path))))
    assert [row["name"] for row in rows] == ["costly", "tiny", "even"]
    assert ends(rows[1], "self_ns") == ["0", "1", "1", "2", "0"]


def test_copies_of_a_site_share_a_row(lab):
    site = {"region": 0, "caller": "swap", "file": "/src/a.c", "line": 9, "module": "/bin/app"}
    profile = job([{"MPI_Send": (1, 1)}] * 2, sites=[{**site, "offset": at} for at in (1, 2)])
    for rank, process in enumerate(profile.processes):
        process["site_uses"] = {"site": [0, 1], "calls": [1, 2], "bytes": [512, 512],
                                "total_ns": [100 * MS, (100 + 100 * rank) * MS]}
    path = profile.save(lab)
    assert re.search(r"500 ms +100.0 +6 +2.00 KiB +4.00 KiB/s +MPI_Send in swap \(a.c:9\)",
                     report(lab, "--sites", path))
    row, = as_json(lab, "--sites", "--over-ranks", path)["sites"]
    assert ends(row, "total_ns") == [200 * MS, 0, 250 * MS, 300 * MS, 1]


def test_messages_of_a_small_job(lab):
    path = ring(3).save(lab)
    assert """\
  From    0    1    2
  0         2.0k
  1              2.0k
  2    2.0k
""" in report(lab, "--matrix", path)
    assert report(lab, "--messages", "--format=csv", path) == (
        "least_bytes,most_bytes,bytes,messages\n0,0,0,15\n512,1023,6000,6\n")
    assert as_json(lab, "--matrix", "--rank=2", path)["matrix"] == [
        {"sender": 2, "receiver": 0, "messages": 7, "bytes": 2000}]


def test_matrix_of_a_large_job_is_summed_in_text_and_sparse_elsewhere(lab):
    path = ring(10000).save(lab)
    text = report(lab, "--matrix", path)
    assert "blocks of 1,024 ranks" in text and "9,990 more pairs" in text
    assert re.search(r"\n  9216-9999 +2.0k +1.6M\n", text)
    assert len(text.splitlines()) < 30 and max(map(len, text.splitlines())) <= 100
    assert len(report(lab, "--matrix", "--format=csv", path).splitlines()) == 1 + 10000


def test_a_killed_job_shows_where_each_rank_was(lab):
    profile = Profile(ranks=7)
    for rank in range(7):
        last = None if rank == 3 else "MPI_Recv"
        profile.process(profile.thread({"MPI_Recv": (1, 1)}, last), ending="abrupt")
    path = profile.save(lab)
    assert ("  ranks 0-2, 4-6\n    MPI_Recv\n  rank 3, thread 0\n    (in no recorded call)\n"
            in report(lab, path))
    rows = csv.DictReader(io.StringIO(report(lab, "--summary", "--format=csv", path)))
    assert [row["last_stack"] for row in rows][2:4] == ["MPI_Recv", ""]


@pytest.mark.parametrize("options, message", [
    ("--over-ranks", "not a job"), ("--balance", "not a job"),
    ("--over-ranks --per-thread", "cannot compare ranks")])
def test_comparing_needs_ranks(lab, options, message):
    path = saved(lab, {"main": (1, 1)})
    assert message in lab.furrow("report", *options.split(), path, status=2).stderr


def test_real_job_reads_the_same_from_profile_and_trace(lab):
    mpi = Mpi(lab, FAMILIES[0])
    source = lab.programs.parents[1] / "share/examples/halo.c"
    result = mpi.trace(3, mpi.build(source))
    assert report(lab, result.directory) == result.report
    kept, counted = (as_json(lab, *options, result.directory) for options in ([], ["--from-trace"]))
    lines = source.read_text().splitlines()
    assert kept["sites"] and all(site["name"] in lines[site["line"] - 1] for site in kept["sites"])
    assert [(pair["messages"], pair["bytes"]) for pair in kept["matrix"]] == [(100, 800)] * 6
    for view in "matrix", "messages":
        assert sorted(kept[view], key=repr) == sorted(counted[view], key=repr)
    for document in kept, counted:
        assert len(document["balance"]) == document["ranks"] == 3
        assert sum(site["bytes"] for site in document["sites"]
                   if (site["name"], site["caller"]) == ("MPI_Isend", "exchange")) == 4800
