"""furrow diff, on profiles whose every figure is known, and on real runs."""
import csv
import io
import json
import re

import pytest

from foreign_trace import foreign_trace
from saved_profile import MS, Profile

BASE = {"main": (1, 100 * MS), "main;solve": (10, 60 * MS), "main;solve;dot": (500, 20 * MS),
        "main;load": (1, 30 * MS), "main;tiny": (1, 1 * MS)}


def save(lab, name, *trees, **facts):
    """One process for each tree. `muted` names functions; other facts are the processes'."""
    profile = Profile(ranks=len(trees))
    muted = [profile.region(function) for function in facts.pop("muted", ())]
    for tree in trees:
        profile.process(profile.thread(tree), muted=muted, **facts)
    return profile.save(lab).rename(lab.directory / f"{name}.json")


def solving(ms):
    return {**BASE, "main": (1, (40 + ms) * MS), "main;solve": (10, ms * MS)}


def diff(lab, *arguments, status=0):
    return lab.furrow("diff", *arguments, status=status).stdout


def changes(lab, *arguments, view="function", measure="self_ns", status=0):
    rows = json.loads(diff(lab, "--format", "json", *arguments, status=status))["changes"]
    return {row["path"] or row["name"]: row for row in rows
            if (row["view"], row["measure"]) == (view, measure)}


def test_changes_come_largest_first_with_new_and_vanished_functions(lab):
    after = {"main": (1, 95 * MS), "main;solve": (12, 80 * MS), "main;solve;dot": (500, 20 * MS),
             "main;map": (1, 5 * MS), "main;tiny": (1, 1 * MS)}
    runs = save(lab, "a", BASE), save(lab, "b", after)
    assert [(name, row["change"], row["status"]) for name, row in changes(lab, *runs).items()] == [
        ("load", -30 * MS, "vanished"), ("solve", 20 * MS, "changed"), ("map", 5 * MS, "new"),
        ("main", 0, "same"), ("dot", 0, "same"), ("tiny", 0, "same")]
    assert changes(lab, *runs, measure="calls")["solve"]["percent"] == 20
    text = diff(lab, *runs)
    assert re.search(r"40\.0 ms +60\.0 ms +\+20\.0 ms +\+50\.0%  solve\n", text)
    assert re.search(r"New functions.*\n.*\n.* new  map\n", text)
    assert re.search(r"Vanished functions.*\n.*\n.* vanished  load\n", text)
    assert "main > solve\n" in text and "dot" not in text


def test_work_that_moves_between_callers_shows_by_path(lab):
    def tree(f, g):
        return {"main": (1, 50), "main;f": (1, f), "main;f;h": (1, f), "main;g": (1, g),
                "main;g;h": (1, g)}
    runs = save(lab, "a", tree(10, 30)), save(lab, "b", tree(30, 10))
    assert changes(lab, *runs)["h"]["status"] == "same"
    paths = changes(lab, *runs, view="path")
    assert (paths["main;f;h"]["change"], paths["main;g;h"]["change"]) == (20, -20)


def test_names_match_across_files_and_recursion_counts_once(lab):
    before = {"main": (1, 90), "main;f@a.c": (1, 50), "main;f@a.c;f@b.c": (1, 30)}
    after = {"main": (1, 90), "main;f@moved.c": (2, 50)}
    row = changes(lab, save(lab, "a", before), save(lab, "b", after), measure="total_ns")["f"]
    assert (row["before"], row["status"]) == (50, "same")


def test_ranks_are_compared_by_their_mean_or_their_sum(lab):
    runs = save(lab, "two", BASE, BASE), save(lab, "four", BASE, BASE, solving(50), solving(70))
    assert changes(lab, *runs)["solve"]["status"] == "same"
    assert changes(lab, "--sum", *runs)["solve"]["percent"] == 100
    assert "(4 ranks)" in " ".join(diff(lab, *runs).split())


@pytest.mark.parametrize("order", [1, -1])
def test_muting_on_one_side_changes_nothing(lab, order):
    muted = {**BASE, "main;solve;dot": (7, 0)}
    runs = [save(lab, "full", BASE), save(lab, "muted", muted, muted=["dot"])][::order]
    result = json.loads(diff(lab, "--format", "json", "--fail-above", 0, *runs))
    assert {row["status"] for row in result["changes"]} == {"same"}
    assert result["muted"] == ["dot"] and "muted" in result["notes"][0]


def test_several_runs_tell_change_from_noise(lab):
    def side(name, *times):
        return [save(lab, f"{name}{i}", solving(ms)) for i, ms in enumerate(times)]
    before = side("a", 50, 60, 70)
    noisy = changes(lab, "--fail-above", 5, *before, "--vs", *side("b", 60, 70, 80))["solve"]
    # Both deviations are 10 ms, so t has 4 degrees of freedom.
    assert noisy["margin"] == pytest.approx(2.776 * 10 * MS * (2 / 3) ** 0.5)
    assert (noisy["change"], noisy["status"]) == (10 * MS, "noise")
    real = changes(lab, "--fail-above", 5, *before, "--vs", *side("c", 90, 100, 110), status=1)
    assert real["solve"]["status"] == "changed"
    lone = changes(lab, *before, "--vs", *side("d", 100))["solve"]
    assert lone["margin"] == pytest.approx(4.303 * 10 * MS * (4 / 3) ** 0.5)
    assert "Within the noise" in diff(lab, *before, "--vs", *side("b", 60, 70, 80))


def test_the_gate_judges_total_and_wall_time_of_what_matters(lab):
    base = save(lab, "base", BASE)
    slow = save(lab, "slow", solving(66))
    assert "1 regression above 8%" in diff(lab, "--fail-above", "8%", base, slow, status=1)
    assert "no regression above 11%" in diff(lab, "--fail-above", 11, base, slow)
    diff(lab, "--fail-above", 0, slow, base)
    diff(lab, "--fail-above", 8, "--match", "load", base, slow)
    tiny = save(lab, "tiny", {**BASE, "main;tiny": (1, 3 * MS // 2)})
    diff(lab, "--fail-above", 5, base, tiny)
    diff(lab, "--fail-above", 5, "--min-percent", 1, base, tiny, status=1)
    diff(lab, "--fail-above", 5, base, save(lab, "split", {**BASE, "main;load;f": (1, 25 * MS)}))
    late = save(lab, "late", BASE, wall_ns=200 * MS)
    assert "wall time" in diff(lab, "--fail-above", 5, base, late, status=1).split("The whole")[0]


def test_a_run_that_was_cut_short_is_pointed_out(lab):
    killed = save(lab, "killed", BASE, ending="signal", ending_code=9)
    assert "did not run to its end" in diff(lab, "--width", 0, save(lab, "a", BASE), killed)


def test_counters_and_bytes(lab):
    def run(name, sent, counts):
        profile = Profile(counters=[{"name": counter, "unit": "", "missing": "", "estimate": False}
                                    for counter in counts],
                          sites=[{"region": 1, "caller": "main", "file": "", "line": 0,
                                  "module": "", "offset": 0}])
        thread = profile.thread({"main": (1, 9), "main;MPI_Send": (1, 4)})
        thread["counters"] = [{"counter": i, "totals": totals}
                              for i, totals in enumerate(counts.values())]
        profile.process(thread,
                        site_uses={"site": [0], "calls": [1], "total_ns": [4], "bytes": [sent]})
        return profile.save(lab).rename(lab.directory / name)
    runs = (run("a.json", 100, {"misses": [5, 1], "cycles": [50, 20]}),
            run("b.json", 400, {"cycles": [80, 20]}))
    assert changes(lab, *runs, measure="bytes")["MPI_Send"]["change"] == 300
    assert changes(lab, *runs, measure="cycles")["main"]["percent"] == 100
    assert "misses is not compared" in diff(lab, *runs)


def test_a_run_compares_with_another_tools_trace(lab):
    result = lab.trace(lab.build(lab.programs.parents[1] / "share/examples/heat.c", flags=["-lm"]))
    with foreign_trace(lab.directory / "other") as writer:
        writer.call(writer.thread(), "main", 0, 900, ("theirs", 100, 300))
    rows = changes(lab, lab.directory / "other/traces.otf2", result.directory, measure="total_ns")
    assert (rows["main"]["before"], rows["main"]["after"]) == (900, result.tree("total_ns")["main"])
    assert rows["theirs"]["status"] == "vanished"


def test_names_stay_text_in_every_format(lab):
    names = ["=cmd(),\"x\"", "a|b\\|c", "`<img>`*b*", "bell\a\n"]
    after = {"main": (1, 50), **{f"main;{name}": (1, 5) for name in names}}
    runs = save(lab, "a", {"main": (1, 50)}), save(lab, "b", after)
    assert set(changes(lab, *runs)) == {"main", *names}
    rows = csv.DictReader(io.StringIO(diff(lab, "--format", "csv", *runs)))
    assert {"'=cmd(),\"x\"", "bell\\x07\\n"} < {row["name"] for row in rows}
    assert "\a" not in diff(lab, *runs)
    markdown = diff(lab, "--format", "markdown", *runs)
    assert "| `a\\|b\\\\x7cc` |" in markdown and "| `` `<img>`*b* `` |" in markdown
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in markdown.splitlines()} == {0, 6}


@pytest.mark.parametrize("arguments, cause", [
    (["a.json"], "two runs"), (["a.json"] * 3, "--vs"), (["--vs", "a.json"], "two runs"),
    (["a.json", "--vs", "a.json", "--vs"], "once"), (["a.json", "absent"], "absent"),
    (["--fail-above", "-1", "a.json", "a.json"], "0 or more"), (["--formt=csv"], "--format")])
def test_bad_arguments_are_explained(lab, arguments, cause):
    save(lab, "a", BASE)
    assert cause in lab.furrow("diff", *arguments, status=2).stderr
