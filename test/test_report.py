"""furrow report, on profiles and traces whose every figure is known, and on a real run."""
import csv
import fcntl
import io
import os
import pty
import random
import re
import struct
import subprocess
import termios
import unicodedata

import pytest

from foreign_trace import foreign_trace
from saved_profile import MS, Profile, as_json, report, saved

# path: (calls, total). f calls itself through g.
SOLVER = {
    "main": (1, 100 * MS),
    "main;f": (2, 60 * MS),
    "main;f;g": (4, 50 * MS),
    "main;f;g;f": (8, 30 * MS),
    "main;h": (100, 25 * MS),
    "main;h;f": (16, 20 * MS),
}
ODD_NAMES = ['=HYPERLINK("x")', 'a,"b"', "two\nlines\x1b[2J", "</script>\\", "日本語" * 40]


def figures(rows):
    return [(row["name"], row["calls"], row["self_ns"] / MS, row["total_ns"] / MS) for row in rows]


def names(lab, view, *arguments):
    return [row["name"] for row in as_json(lab, f"--{view}", *arguments)["sections"][0][view]]


def columns(line):
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in line)


def test_default_view(lab):
    assert report(lab, saved(lab, SOLVER)) == """\
Command    ./app -n 3
Host       node7
Started    2023-11-14 22:13:20 UTC
Wall time  120 ms
Calls      131 in 1 thread of 1 process
Overhead   about 4.00 us, Furrow's own estimate; the times below include it
Ended      exit status 0
Lost       nothing

Job summary (I/O counts as computation; furrow run --io tells them apart)
     %  Amount  Of
 100.0  120 ms  Wall time
 100.0  120 ms    computation

Flat profile by self time (100% is 100 ms)
     Self      %     Total  Calls  Self/call  Function
  60.0 ms   60.0   80.0 ms     26    2.31 ms  f
  20.0 ms   20.0   50.0 ms      4    5.00 ms  g
  15.0 ms   15.0    100 ms      1    15.0 ms  main
  5.00 ms    5.0   25.0 ms    100    50.0 us  h

Call tree by total time (100% is 100 ms)
    Total      %      Self  Calls  Function
   100 ms  100.0   15.0 ms      1  main
  60.0 ms   60.0   10.0 ms      2    f
  50.0 ms   50.0   20.0 ms      4    | g
  30.0 ms   30.0   30.0 ms      8    |   f
  25.0 ms   25.0   5.00 ms    100    h
  20.0 ms   20.0   20.0 ms     16    | f
"""


def test_callers(lab):
    path = saved(lab, SOLVER, {"f": (1, MS)})
    assert figures(as_json(lab, "--callers", "f", path)["sections"][0]["callers"]) == [
        ("main", 2, 10, 60), ("g", 8, 30, 30), ("h", 16, 20, 20), (None, 1, 1, 1)]
    assert re.search(r"81.0 ms .* 27  f\n.* from main\n", report(lab, "--callers", "f", path))
    assert 'did you mean "main"' in lab.furrow("report", "--callers", "MAI", path, status=2).stderr


def test_callers_of_a_cxx_function_by_its_short_name(lab):
    path = saved(lab, {"a": (1, 9), "a;void ns::solve<int>(int) const": (2, 3),
                       "a;ns::solve(char)": (3, 2), "a;ns::resolve()": (4, 1)})
    rows = as_json(lab, "--callers", "solve", path)["sections"][0]["callers"]
    assert [(row["name"], row["calls"]) for row in rows] == [("a", 2), ("a", 3)]


@pytest.mark.parametrize("view, options, expected", [
    ("flat", "--sort total", "main f g h"),
    ("flat", "--sort calls --top 2", "h f"),
    ("flat", "--sort name --top 3", "f g main"),
    ("flat", "--match ^[gh]$", "g h"),
    ("flat", "--min-percent 60", "f main"),
    ("tree", "--sort calls", "main h f f g f"),
    ("tree", "--top 3", "main f g"),
    ("tree", "--depth 2", "main f h"),
    ("tree", "--match g", "main f g"),
    ("tree", "--sort self --top 1", "main f g f"),
])
def test_sorting_and_selecting(lab, view, options, expected):
    assert names(lab, view, *options.split(), saved(lab, SOLVER)) == expected.split()


def test_random_trees_agree_with_the_definitions(lab):
    rng = random.Random(7)
    trees = []
    for _ in range(3):
        own = {"a": 1}
        for _ in range(300):
            own[f"{rng.choice(list(own))};{rng.choice('abcdef')}"] = rng.randrange(1000)
        trees.append({path: (own[path] + 1, sum(ns for other, ns in own.items()
                                                if f"{other};".startswith(f"{path};")))
                      for path in own})
    section = as_json(lab, saved(lab, *trees))["sections"][0]
    everything = [(path.split(";"), *row) for tree in trees for path, row in tree.items()]
    assert len(section["flat"]) == 6
    for row in section["flat"]:
        its = [each for each in everything if each[0][-1] == row["name"]]
        assert row["calls"] == sum(calls for _, calls, _ in its)
        assert row["self_ns"] == sum(calls - 1 for _, calls, _ in its)
        assert row["total_ns"] == sum(ns for path, _, ns in its if path.count(row["name"]) == 1)
    paths = []
    for row in section["tree"]:
        paths.append(([] if row["parent"] is None else paths[row["parent"]]) + [row["name"]])
        assert row["total_ns"] == sum(ns for path, _, ns in everything if path == paths[-1])
    assert sorted(map(";".join, paths)) == sorted(set().union(*trees))


def test_threads_and_processes(lab):
    profile = Profile()
    for process in range(3):
        profile.process(*(profile.thread({"w": (10 * process + i + 1, MS)}) for i in range(2)))
    path = profile.save(lab)

    def calls(*options):
        return [(each["process"], each["thread"], each["flat"][0]["calls"])
                for each in as_json(lab, *options, path)["sections"]]
    assert calls() == [(None, None, 69)]
    assert calls("--process", "1") == [(None, None, 23)]
    assert calls("--per-thread", "--process", "1-2", "--thread", "1") == [(1, 1, 12), (2, 1, 22)]
    assert "== process 2, thread 1 ==" in report(lab, "--per-thread", path)


def test_overview_is_short_and_says_what_it_leaves_out(lab):
    path = saved(lab, {"main": (1, 10**6), **{f"main;f{i}": (1, 1000) for i in range(500)}})
    text = report(lab, path)
    assert len(text.splitlines()) < 60
    assert "486 more functions with 486 us of self time (48.6%); --flat shows all" in text
    assert "500 more call paths" in text
    assert report(lab, "--all", path).count("f499") == 2


def test_regions_with_one_name_are_told_apart(lab):
    path = saved(lab, {"init@/x/a.c": (1, 5), "init@/x/b.c": (2, 4), "init@/y/b.c": (3, 3)})
    assert re.findall(r"init.*", report(lab, "--flat", path)) == [
        "init [a.c:3]", "init [/x/b.c:3]", "init [/y/b.c:3]"]
    rows = as_json(lab, "--callers", "init [/y/b.c:3]", path)["sections"][0]["callers"]
    assert [row["calls"] for row in rows] == [3]


def test_crash_summary_groups_stacks_and_notes(lab):
    profile = Profile()
    frames = ["main"] + ["ping", "pong"] * 50 + ["down"] * 30
    deep = {";".join(frames[:n + 1]): (1, 1) for n in range(len(frames))}
    waiting = profile.thread({"work": (1, 1), "work;wait": (1, 1)}, last="work;wait")
    profile.process(waiting, notes=["The disk was full."], paused_ns=5 * MS)
    profile.process(waiting, profile.thread(deep, ";".join(frames), True), waiting,
                    ending="signal", ending_code=11)
    text = report(lab, profile.save(lab))
    assert "killed by signal 11 (SIGSEGV, Segmentation fault) (process 1)" in text
    assert "The disk was full. (process 0)" in text and "Lost" not in text
    assert "Paused     up to 5.00 ms" in text
    assert "process 1, thread 1, which took the signal\n    down (30 deep)\n    pong\n" in text
    assert "... 86 more calls; --all shows them\n    ping\n    pong\n    ping\n    main\n" in text
    assert "process 0, thread 0 and 2 other threads\n    wait\n    work\n" in text


def test_names_stay_text(lab):
    path = saved(lab, {name: (1, 100 - i) for i, name in enumerate(ODD_NAMES)})
    assert names(lab, "flat", path) == ODD_NAMES
    rows = list(csv.DictReader(io.StringIO(report(lab, "--format", "csv", path))))
    assert [row["name"] for row in rows] == [
        "'" + ODD_NAMES[0], ODD_NAMES[1], "two\\nlines\\x1b[2J", *ODD_NAMES[3:]]
    text = report(lab, path)
    assert "\x1b" not in text and max(map(columns, text.splitlines())) in (99, 100)
    assert ODD_NAMES[-1] in report(lab, "--width", "0", path)


@pytest.mark.parametrize("view, count", [("--summary", 1), ("--tree", 6), ("--callers=f", 3)])
def test_csv_views_are_rectangular(lab, view, count):
    text = report(lab, "--format=csv", "--per-thread", view, saved(lab, SOLVER))
    header, *rows = csv.reader(io.StringIO(text))
    assert [len(row) for row in rows] == [len(header)] * count


def test_text_fits_the_terminal(lab):
    frames = [f"ns::Matrix<std::vector<double>, {i}>::multiply(int, long)" for i in range(40)]
    path = saved(lab, {";".join(frames[:n + 1]): (10**9, 1) for n in range(len(frames))})
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 72, 0, 0))
    subprocess.run(["furrow", "report", "--top=9", path], stdout=terminal, env=lab.env, check=True)
    text = b""
    while b"--tree" not in text:
        text += os.read(screen, 65536)
    os.close(terminal)
    os.close(screen)
    assert 65 <= max(map(len, text.splitlines())) <= 72
    assert text.count(b"multiply") >= 9


def test_a_very_deep_tree(lab):
    depth = 100000
    profile = Profile()
    thread = profile.thread({"a": (1, 1), "b": (1, 1)})
    thread["last_path"] = depth - 1
    thread["paths"] = {"parent": list(range(-1, depth - 1)), "region": [0, 1] * (depth // 2),
                       "calls": [1] * depth, "total_ns": list(range(depth, 0, -1))}
    lines = report(lab, "--all", profile.process(thread).save(lab)).splitlines()
    assert "[99999]" in lines[-1] and max(map(len, lines)) <= 100


@pytest.mark.parametrize("options, message", [
    ("--top x", "--top takes a whole number"),
    ("--sort size", "self|total|calls|name"),
    ("--match (", "not a regular expression"),
    ("--process 3-1", "numbers and ranges"),
    ("--process 9", "selects none"),
    ("--thread 9", "selects none"),
    ("--width 5", "at least 60"),
    ("--min-percent 101", "from 0 to 100"),
    ("--calers f", "did you mean --callers"),
    ("--flat=3", "--flat takes no value"),
    ("--format csv --flat --tree", "CSV holds one table"),
    ("another", "needs one run"),
])
def test_bad_options(lab, options, message):
    done = lab.furrow("report", *options.split(), saved(lab, SOLVER), status=2)
    assert done.stdout == "" and done.stderr.startswith("furrow: ") and message in done.stderr


def test_cut_profile(lab):
    path = saved(lab, SOLVER)
    os.truncate(path, 500)
    assert f"{path}: it is cut short" in lab.furrow("report", path, status=2).stderr


def test_another_tools_trace(lab):
    with foreign_trace(lab.directory / "other", ticks_per_second=1000) as trace:
        for process in range(2):
            trace.call(trace.thread(process), "main", 10, 110, ("f", 20, 60, ("f", 30, 40)))
    document = as_json(lab, "other")
    assert figures(document["sections"][0]["flat"]) == [("main", 2, 120, 200), ("f", 4, 80, 80)]
    assert [(each["host"], each["wall_ns"], each["cost_ns"], each["ending"], each["notes"])
            for each in document["processes"]] == [("node7", 100 * MS, None, "unknown", [])] * 2
    text = report(lab, "other/traces.otf2")
    assert "does not say" in text and not re.search("Command|Overhead|Lost", text)


def test_misnested_trace_is_reported_as_such(lab):
    with foreign_trace(lab.directory / "other") as trace:
        thread, (a, b) = trace.thread(), map(trace.definitions.region, "ab")
        thread.leave(0, a)
        thread.enter(1 * MS, a)
        thread.enter(2 * MS, b)
        thread.leave(5 * MS, a)
    document = as_json(lab, "other")
    assert figures(document["sections"][0]["tree"]) == [("a", 1, 1, 4), ("b", 1, 3, 3)]
    assert len(document["processes"][0]["notes"]) == 3


def test_real_run_reads_the_same_from_profile_and_trace(lab):
    source = lab.directory / "fib.c"
    source.write_text("int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
                      "int main(void) { return fib(15) != 610; }\n")
    result = lab.trace(lab.build(source))
    assert report(lab, result.directory) == result.report
    assert "direct recursion folded" in result.report
    kept, counted = (as_json(lab, *options, result.directory)["sections"][0]["flat"]
                     for options in ([], ["--from-trace"]))
    assert {row["name"]: row["calls"] for row in kept} == {"main": 1, "fib": 1973}
    for a, b in zip(*(sorted(figures(rows)) for rows in (kept, counted))):
        assert a[:2] == b[:2] and a[3] == pytest.approx(b[3], rel=0.01)
