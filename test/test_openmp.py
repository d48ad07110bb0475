"""OpenMP in unmodified programs: through OMPT for clang, and in front of libgomp for gcc."""
import json
import re
import shutil
import signal
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from lab import PROGRAMS
from mpi_lab import EVENT, parse_fields, print_trace

SOURCE = "threads/openmp.c"
QUIET_THREADS = {"OMP_WAIT_POLICY": "passive", "KMP_BLOCKTIME": "0", "KMP_WARNINGS": "off"}
MS = 10**6


def line_of(tag, source=SOURCE):
    lines = (PROGRAMS / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1)
                if "omp " in line and re.search(rf"(/\*|!) {tag}\b", line))


def run(lab, cc, *arguments, instrument=False, env=None, **settings):
    program = lab.build(SOURCE, cc, ["-fopenmp"], instrument=instrument, libs=[])
    return lab.trace("furrow", "run", "--", program, *arguments,
                     env={**QUIET_THREADS, **(env or {})}, **settings)


def plain(sums):
    """Sums by path, without places, and without clang's names for a construct's body."""
    merged = Counter()
    for path, value in sums.items():
        names = [name.split(" @")[0] for name in path.split(";")]
        is_body = re.compile(r"^\.|\.omp_outlined").search
        if not is_body(names[-1]):
            merged[";".join(name for name in names if not is_body(name))] += value
    return merged


def regions(lab, result):
    report = json.loads(lab.furrow("report", "--openmp", "--format", "json",
                                   result.directory).stdout)
    return {row["name"]: row for row in report["openmp"]}


def events(result):
    return [(kind, int(location), parse_fields(text))
            for kind, location, _, text in EVENT.findall(print_trace(result))]


def sound(lab, result):
    lab.furrow("check", result.directory)
    return result.judge()


def team_sizes(result):
    """The size of each team that is used, by its definition; every member must have begun it."""
    sizes = {name: int(size) for size, name in re.findall(
        r"COMM_GROUP.*OpenMP.* (\d+) Members?:.*\n(?:STRING.*\n)?COMM .*?Name: \"(.*?)\"",
        print_trace(result, "-G"))}
    begun = defaultdict(Counter)
    for kind, location, fields in events(result):
        if kind == "THREAD_TEAM_BEGIN":
            begun[fields["Thread Team"]][location] += 1
    used = Counter()
    for team, members in begun.items():
        assert len(members) == sizes[team] and len(set(members.values())) == 1
        used[sizes[team]] += min(members.values())
    return used


def test_a_master_is_in_the_region_while_it_wakes_its_team(lab, cc):
    printed = EVENT.findall(print_trace(run(lab, cc, "paths")))
    master = [(kind, time) for kind, location, time, _ in printed if location == "0"]
    starts = [master[i:i + 3] for i, (kind, _) in enumerate(master) if kind == "THREAD_FORK"]
    assert starts and all(
        start == [(kind, start[0][1]) for kind in ("THREAD_FORK", "THREAD_TEAM_BEGIN", "ENTER")]
        for start in starts)


def test_a_region_is_named_by_function_and_line(lab, cc):
    result = run(lab, cc, "paths")
    place = f"@openmp.c:{line_of('region')} in region"
    assert result.calls() == {f"!$omp parallel {place}": 9, f"!$omp implicit barrier {place}": 9}
    counts = sound(lab, result)["events"]
    assert [counts[kind] for kind in ("ThreadFork", "ThreadTeamBegin", "ThreadJoin")] == [3, 9, 3]
    assert result.notes == ""


@pytest.mark.parametrize("cc", ["gcc", "clang", "wrap-gcc", "wrap-clang"])
def test_a_workers_calls_lie_under_the_path_that_forked(lab, cc):
    if cc.startswith("wrap-"):
        result = lab.trace(lab.build(SOURCE, cc, ["-fopenmp"]), "paths", env=QUIET_THREADS)
    else:
        result = run(lab, cc, "paths", instrument=True)
    for thread in range(3):
        tree = plain(result.tree(thread=thread))
        leaves = {re.sub(r";region._omp_fn.0", "", path): calls for path, calls in tree.items()
                  if path.endswith("leaf")}
        assert leaves == {"main;paths;first_caller;region;!$omp parallel;leaf": 1,
                          "main;paths;region;!$omp parallel;leaf": 2}
        assert tree["main;paths"] == (thread == 0)
    sound(lab, result)


@pytest.mark.parametrize("ending, status", [("", 0), ("_then_killed", -signal.SIGKILL),
                                            ("_then_crashes", -signal.SIGABRT)])
def test_work_waiting_and_idle_time(lab, cc, ending, status):
    """The master works for 300 ms and the worker for 100, and then 400 ms are serial. However the
    run ends, the worker's barrier ends with the region."""
    result = run(lab, cc, "uneven" + ending, status=status, instrument=True)
    if status == -signal.SIGKILL:
        lab.furrow("recover", result.directory)
    rows = regions(lab, result)
    row = rows[f"!$omp parallel @openmp.c:{line_of('uneven')} in uneven"]
    serial = rows["(outside parallel regions)"]
    assert (row["forks"], row["threads"]) == (1, 2) and row["work_ns"] >= 400 * MS
    assert 0 < row["waiting_ns"] <= 2 * row["elapsed_ns"] - 400 * MS
    assert abs(row["work_ns"] + row["waiting_ns"] + row["idle_ns"] - 2 * row["elapsed_ns"]) < 10
    assert 1 < row["imbalance"] < 2 and serial["idle_ns"] == serial["work_ns"] >= 400 * MS
    in_trace = result.judge()["seconds"][row["name"]] * 1e9
    assert abs(in_trace - row["work_ns"] - row["waiting_ns"]) < 1000
    assert result.last_stacks()[1] == ""


def test_analyze_finds_the_wait_at_the_barrier(lab, cc):
    result = run(lab, cc, "uneven")
    assert "wait_at_barrier" in lab.furrow("analyze", "--format", "json", result.directory).stdout


def test_constructs(lab, cc):
    result = run(lab, cc, "constructs")
    calls = plain(result.calls())
    expected = {"!$omp for": 2, "!$omp ordered": 6, "!$omp ordered sblock": 6, "!$omp critical": 2,
                "!$omp critical sblock": 2, "!$omp sections": 2, "omp_set_lock": 2}
    if cc == "clang":
        expected.update({"!$omp master": 1, "!$omp single": 1, "!$omp barrier": 2})
    assert {name: calls[name] for name in expected} == expected
    assert calls["!$omp barrier"] + calls["!$omp implicit barrier"] == 10
    orders = defaultdict(list)
    for kind, _, fields in events(result):
        if kind.endswith("_LOCK"):
            orders[fields["Lock"]].append((fields["Acquisition Order"], kind))
    one_lock = [(order, f"THREAD_{kind}_LOCK") for order in (1, 2)
                for kind in ("ACQUIRE", "RELEASE")]
    assert [sorted(records) for records in orders.values()] == [one_lock, one_lock]
    sound(lab, result)


def test_combined_constructs_and_reductions_keep_their_results(lab, cc):
    result = run(lab, cc, "combined")
    calls = plain(result.calls())
    assert [calls[f"!$omp {name}"] for name in ("parallel", "for", "task")] == [6, 2, 7]
    sound(lab, result)


def test_tasks(lab, cc):
    result = run(lab, cc, "tasks", 14)
    assert result.stdout == "377\n" and plain(result.calls())["!$omp taskwait"] == 609
    tasks = defaultdict(list)
    for kind, _, fields in events(result):
        if kind in ("THREAD_TASK_CREATE", "THREAD_TASK_COMPLETE"):
            tasks[kind].append((fields["Creating Thread"], fields["Generation Number"]))
    assert len(set(tasks["THREAD_TASK_CREATE"])) == 1218
    assert sorted(tasks["THREAD_TASK_CREATE"]) == sorted(tasks["THREAD_TASK_COMPLETE"])
    sound(lab, result)


def test_tasks_that_run_in_a_barrier_are_work(lab, cc):
    rows = regions(lab, run(lab, cc, "tasks_in_the_last_barrier"))
    assert next(row for name, row in rows.items() if "!$omp" in name)["work_ns"] >= 300 * MS


def test_teams_of_changing_size(lab, cc):
    result = run(lab, cc, "sizes", 40)
    assert team_sizes(result) == {1: 10, 2: 10, 3: 10, 4: 10}
    sound(lab, result)


def analysis_of(lab, result):
    printed = lab.furrow("analyze", "--format", "json", result.directory).stdout
    return json.loads(printed)["runs"][0]["analysis"]


def only_region(lab, result):
    [row] = [row for row in regions(lab, result).values() if row["forks"]]
    return row


def test_a_thread_that_takes_over_a_seat_is_no_further_thread(lab, cc):
    result = run(lab, cc, "alternates")
    row = only_region(lab, result)
    assert row["imbalance"] == pytest.approx(4 / 3, abs=0.2)
    assert row["work_ns"] + row["waiting_ns"] + row["idle_ns"] == 4 * row["elapsed_ns"]
    assert analysis_of(lab, result)["threads"] == 4


def test_the_end_of_a_taskloop_is_waiting(lab, cc):
    result = run(lab, cc, "waits_for_a_taskloop", env={"OMP_WAIT_POLICY": "active"})
    assert only_region(lab, result)["waiting_ns"] > 100 * MS
    assert analysis_of(lab, result)["efficiency"]["parallel"] < 0.75


def test_a_region_in_a_pause_leaves_no_call(lab, cc):
    result = run(lab, cc, "paused")
    assert plain(result.calls())["!$omp parallel"] == 2 and result.judge()


def test_the_trace_grows_no_faster_than_the_threads(lab):
    """libgomp starts new threads whenever a team grows again."""
    small, large = (run(lab, "gcc", "sizes", count).trace_bytes() for count in (100, 400))
    assert large < 5 * small


def test_nested_regions(lab, cc):
    result = run(lab, cc, "nested", instrument=True)
    tree = plain(result.tree())
    assert tree["main;nested;!$omp parallel;region;!$omp parallel;leaf"] == 12
    assert sum(calls for path, calls in tree.items() if path.endswith("leaf")) == 12
    assert team_sizes(result) == {2: 9}
    sound(lab, result)


def test_a_league(lab, cc):
    result = run(lab, cc, "league")
    assert any(name.startswith(f"!$omp teams @openmp.c:{line_of('league')}")
               for name in regions(lab, result))
    assert plain(result.tree())["!$omp teams;!$omp parallel"] >= 2
    sound(lab, result)


def test_masters_that_come_and_go(lab, cc):
    result = run(lab, cc, "masters", 10)
    assert team_sizes(result) == {2: 20}
    assert sound(lab, result)["events"]["ThreadCreate"] == 20


def test_the_wrappers_leave_their_callers_frame_alone(lab):
    assert "!$omp for" in plain(run(lab, "gcc", "shares_its_frame", trace=False).calls())


def test_exit_inside_a_region(lab, cc):
    sound(lab, run(lab, cc, "exits_inside", status=3))


@pytest.mark.parametrize("setting", ["trace_limit", "trace_last"])
def test_a_cut_timeline_has_no_unpaired_record(lab, cc, setting):
    result = run(lab, cc, "repeats", 3000, **{setting: "100K"})
    assert result.trace_bytes() <= 100 << 10 and "The timeline" in result.notes
    assert plain(result.calls())["!$omp parallel"] == 6000
    sound(lab, result)
    assert re.search(r"FORK_JOIN_EVENT_COMPLETE\s.*false", print_trace(result, "-I"), re.S)


def test_fortran(lab):
    program = lab.build("threads/openmp.f90", flags=["-fopenmp"], instrument=False, libs=[])
    result = lab.trace("furrow", "run", "--", program, env=QUIET_THREADS)
    line = line_of("relax", "threads/openmp.f90")
    assert result.stdout == "600\n"
    assert result.calls()[f"!$omp parallel @openmp.f90:{line} in solver::relax"] == 4
    assert plain(result.calls())["!$omp barrier"] == plain(result.calls())["!$omp for"] == 4
    sound(lab, result)


def test_code_from_gcc_on_llvms_runtime_is_recorded_once(lab):
    runtime = lab.run("clang", "-print-file-name=libomp.so").stdout.strip()
    runtime = runtime if "/" in runtime else next(Path("/usr/lib").glob("llvm-*/lib/libomp.so"))
    result = run(lab, "gcc", "constructs", env={"LD_PRELOAD": str(runtime)})
    calls = plain(result.calls())
    assert calls["!$omp parallel"] == calls["!$omp critical"] == 2
    assert not any("single;" in path for path in plain(result.tree()))
    sound(lab, result)


def test_libraries_that_each_bring_their_own_runtime(lab):
    """As Python's packages do. Each must get the runtime that it was linked with."""
    source = PROGRAMS / "threads/plugin.c"
    own = lab.directory / "libgomq.so.1"
    shutil.copy(lab.run("gcc", "-print-file-name=libgomp.so.1").stdout.strip(), own)
    own.write_bytes(own.read_bytes().replace(b"libgomp.so.1\0", b"libgomq.so.1\0"))
    for name, libraries in {"a": ["-lgomp"], "b": [own, f"-Wl,-rpath,{lab.directory}"]}.items():
        lab.run("gcc", "-O2", "-fPIC", "-fopenmp", "-c", source, "-o", "plugin.o", check=True)
        lab.run("gcc", "-shared", "plugin.o", *libraries, "-o", f"{name}.so", check=True)
    script = "import ctypes; print([ctypes.CDLL(f'./{n}.so').count_threads() for n in 'abab'])"
    result = lab.trace("furrow", "run", "--", "/usr/bin/python3", "-c", script, env=QUIET_THREADS)
    assert result.stdout == "[9, 9, 9, 9]\n"
    assert plain(result.calls())["!$omp critical"] == 12
    sound(lab, result)


@pytest.mark.parametrize("is_on", [True, False])
def test_linked_and_switched_off(lab, cc, is_on):
    program = lab.build(SOURCE, cc, ["-fopenmp"], instrument=False,
                        libs=lab.pkg_config("--libs", "furrow-openmp"))
    result = lab.trace(program, "constructs", env=QUIET_THREADS, openmp=is_on)
    assert plain(result.calls())["!$omp parallel"] == 2 * is_on


def test_another_tool_keeps_its_place(lab):
    result = run(lab, "clang", "paths", env={"OMP_TOOL_LIBRARIES": "libother.so"})
    assert "takes one OMPT tool" in result.stderr and "!$omp" not in "".join(result.calls())
