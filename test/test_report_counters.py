"""furrow report on counters, derived metrics and muted functions."""
import csv
import io
import re

import pytest

from saved_profile import MS, Profile, as_json, report, saved

TREE = {"main": (1, 100 * MS), "main;f": (2, 60 * MS), "main;f;f": (4, 10 * MS), "main;g": (1, 0)}
OPS = [1000, 300, 100, 0]


def counter(name, missing="", estimate=False):
    return {"name": name, "unit": "", "missing": missing, "estimate": estimate}


def counted(profile, tree, *columns):
    return {**profile.thread(tree), "counters": [{"counter": index, "totals": totals}
                                                 for index, totals in enumerate(columns)]}


def flat(lab, *arguments):
    return {row["name"]: row for row in as_json(lab, "--flat", *arguments)["sections"][0]["flat"]}


@pytest.fixture
def two_ranks(lab):
    profile = Profile(ranks=2, counters=[counter("OPS"), counter("CYC", "no PMU in this VM")],
                      metrics=[{"name": "rate", "unit": "1/s", "formula": "OPS / time"}])
    for scale in 1, 3:
        profile.process(counted(profile, TREE, [scale * ops for ops in OPS]))
    return profile.save(lab)


def test_self_and_total_in_every_view(lab, two_ranks):
    section = as_json(lab, "--flat", "--tree", "--callers=f", two_ranks)["sections"][0]
    assert {view: [(row["name"], row["OPS_self"], row["OPS_total"]) for row in section[view]]
            for view in ("flat", "tree", "callers")} == {
        "flat": [("f", 1200, 1200), ("main", 2800, 4000), ("g", 0, 0)],
        "tree": [("main", 2800, 4000), ("f", 800, 1200), ("f", 400, 400), ("g", 0, 0)],
        "callers": [("main", 800, 1200), ("f", 400, 400)]}


def test_sorting_and_comparing_ranks_by_a_counter(lab, two_ranks):
    rows = flat(lab, "--over-ranks", "--sort=OPS", two_ranks)
    assert list(rows) == ["main", "f", "g"]
    assert [rows["f"][f"OPS_self_{end}"] for end in ("min", "mean", "max")] == [300, 600, 900]
    assert list(flat(lab, "--sort=rate_total", two_ranks)) == ["main", "f", "g"]
    assert flat(lab, "--over-ranks", "--sort=CYC", two_ranks)["f"]["CYC_self_max"] is None


def test_metrics(lab, two_ranks):
    rows = flat(lab, "--metric", "each = rate / calls", "--metric", "ipc = OPS / CYC", two_ranks)
    assert (rows["f"]["rate_self"], rows["main"]["rate_total"]) == (10000, 20000)
    assert rows["main"]["each_total"] == 10000
    assert rows["g"]["rate_self"] is None and rows["f"]["ipc_self"] is None
    assert not re.search("nan|inf", report(lab, two_ranks))
    assert "OPZ" in lab.furrow("report", "--metric", "x = OPZ", two_ranks, status=2).stderr


def test_a_faulty_metric_of_the_run_costs_only_itself(lab):
    profile = Profile(metrics=[{"name": "odd", "unit": "", "formula": "nobody / time"}])
    text = report(lab, profile.process(profile.thread(TREE)).save(lab))
    assert re.search("Metric +odd = nobody / time, with blanks: .*nobody", text) and "main" in text


def test_a_missing_counter_is_never_zero(lab, two_ranks):
    text = report(lab, "--flat", "--tree", two_ranks)
    assert text.count("no PMU in this VM") == 1 and text.count("missing  missing") == 3 + 4
    assert max(map(len, text.splitlines())) <= 100
    rows = csv.DictReader(io.StringIO(report(lab, "--format=csv", two_ranks)))
    assert {row["CYC_total"] for row in rows} == {""}
    assert [each["missing"] for each in as_json(lab, two_ranks)["counters"]] == [
        None, "no PMU in this VM", None]


def test_a_partial_sum_is_missing(lab):
    profile = Profile(counters=[counter("OPS")])
    path = profile.process(counted(profile, TREE, OPS), profile.thread({"f": (1, MS)})).save(lab)
    rows = flat(lab, path)
    assert (rows["main"]["OPS_self"], rows["f"]["OPS_self"]) == (700, None)
    assert flat(lab, "--thread=0", path)["f"]["OPS_self"] == 300
    assert "missing in 1 of 2 threads" in report(lab, path)


def test_estimates_are_labelled(lab):
    profile = Profile(counters=[counter("OPS", estimate=True)])
    path = profile.process(counted(profile, TREE, OPS)).save(lab)
    assert re.search(r"~700 +~1,000 +main", report(lab, path))
    row = flat(lab, "--metric=twice = 2 * OPS", path)["main"]
    assert (row["OPS_self_estimate"], row["twice_self_estimate"]) == (700, 1400)


def test_real_counters_read_the_same_from_profile_and_trace(lab):
    source = lab.directory / "touch.c"
    source.write_text("volatile char pages[100][4096];\n"
                      "void touch(void) { for (int i = 0; i < 100; i++) pages[i][0] = 1; }\n"
                      "int main(void) { touch(); }\n")
    result = lab.trace(lab.build(source), counters="rusage::minor_faults")
    kept, replayed = (flat(lab, *options, result.directory)["touch"]["rusage::minor_faults_self"]
                      for options in ([], ["--from-trace"]))
    assert kept == replayed >= 99


@pytest.fixture
def unevenly_muted(lab):
    """Two ranks that did the same work, of which the first muted `tiny`."""
    profile = Profile(ranks=2, counters=[counter("OPS")])
    muted = {"main": (1, 90), "main;tiny": (10000, 0), "main;deep": (1, 20)}
    whole = {"main": (1, 90), "main;tiny": (50000, 70), "main;tiny;deep": (1, 20)}
    profile.process(counted(profile, muted, [9, 0, 2]), muted=[profile.region("tiny")])
    return profile.process(counted(profile, whole, [9, 7, 2])).save(lab)


def test_muting_never_shows_as_imbalance(lab, unevenly_muted):
    rows = as_json(lab, unevenly_muted)["sections"][0]["tree"]
    assert [(row["name"], row["self_ns"], row["OPS_self"], row["self_ns_imbalance"],
             row["calls_is_lower_bound"], row["holds_muted"]) for row in rows] == [
        ("main", 140, 14, 1, False, True), ("deep", 40, 4, 1, False, False),
        ("tiny", None, None, None, True, False)]
    assert flat(lab, "--rank=1", unevenly_muted)["tiny"]["total_ns"] == 70


def test_muting_is_marked(lab, unevenly_muted):
    text = report(lab, unevenly_muted)
    assert "1 hot, short function" in text and "FURROW_THROTTLE=off" in text
    assert re.search(r">=60,000 +tiny \[muted\]", text) and "main [+muted]" in text
    assert "from main [+muted]" in report(lab, "--callers=tiny", unevenly_muted)
    rows = csv.DictReader(io.StringIO(report(lab, "--format=csv", unevenly_muted)))
    assert [row["calls_is_lower_bound"] for row in rows] == ["false", "false", "true"]
    assert "at least 60,000 calls, muted: tiny" in report(lab, "--format=filter", unevenly_muted)


def test_filter_takes_hot_short_functions_only(lab):
    hot = (10**5, 10**6)
    path = saved(lab, {
        "main": (1, 10**10), "main;a[] *#": hot, "main;INCLUDE": hot, "main;rare": (10, 10),
        "main;long": (10**5, 10**9), "main;MPI_Test": hot, "main;user_step": hot,
        "main;polls": hot, "main;polls;inner": hot, "main;polls;inner;MPI_Test": (1, 1),
        "main;twin@a.c": hot, "main;twin@b.c": (1, 1), "main;twin@b.c;user_step": (1, 1)})
    text = report(lab, "--format=filter", path)
    assert re.findall("EXCLUDE MANGLED (.*)", text) == [r"\INCLUDE", r"a\[\]\ \*\#"]
    assert "18.3 MiB (800,014 calls)" in text and "13.7 MiB (600,014 calls)" in text


def test_a_written_filter_works_on_the_next_run(lab):
    source = lab.directory / "hot.cpp"
    source.write_text("volatile int sink;\nvoid add(int n) { sink = n; }\n"
                      "int main() { for (int i = 0; i < 200000; i++) add(i); }\n")
    program, rules = lab.build(source), lab.directory / "hot.filter"
    rules.write_text(report(lab, "--format=filter", lab.trace(program).directory))
    assert lab.trace(program, filter=rules).calls() == {"main": 1}
