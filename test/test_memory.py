"""`--memory`: every allocation is counted once, for its true callers, and does no harm."""
import csv
import io
import itertools
import json
import re
import shutil
import signal
from collections import defaultdict
from pathlib import Path

import pytest

from lab import PROGRAMS
from mpi_lab import Mpi

MIB = 2**20
SUMS = ["allocations", "bytes", "peak_blocks", "peak_bytes", "unfreed_blocks", "unfreed_bytes"]
JEMALLOC = next(Path("/usr/lib").glob("*/libjemalloc.so.2"), None)
needs_jemalloc = pytest.mark.skipif(not JEMALLOC, reason="libjemalloc2 is missing")
KINDS = {"by_empty_malloc": 0, "by_calloc": 102, "by_realloc": 100003, "by_reallocarray": 104,
         "by_aligned_alloc": 192, "by_memalign": 106, "by_posix_memalign": 107, "by_valloc": 108,
         "by_strdup": 13, "by_wcsdup": 16}


class Heap:
    """The uses of one process, each with its chain of callers."""

    def __init__(self, result, number=0):
        self.data = data = result.profile["processes"][number]["heap"]
        self.uses = [dict(zip(data["uses"], row)) for row in zip(*data["uses"].values())]
        frames = data["frames"]
        for use in self.uses:
            chain = [use["frame"]]
            while frames["caller"][chain[-1]] != chain[-1]:
                chain.append(frames["caller"][chain[-1]])
            use["callers"] = [data["names"][frames["function"][frame]].split("(")[0]
                              for frame in chain]
            use["line"] = frames["line"][chain[0]]
            use["via"] = data["names"][use["via"]]

    def of(self, function, *figures):
        """Sums over the uses that have this function among their callers; None stands for all."""
        uses = [use for use in self.uses if function in (None, *use["callers"])]
        return tuple(sum(use[figure] for use in uses) for figure in figures)

    def by(self, figure, names):
        """{function: sum}, by the innermost caller that is one of `names`, without zeros."""
        sums = defaultdict(int)
        for use in self.uses:
            sums[next((name for name in use["callers"] if name in names), None)] += use[figure]
        return {name: value for name, value in sums.items() if name and value}


def plain(lab, source, cc="gcc", *flags):
    return lab.build(f"memory/{source}", cc, flags, instrument=False, libs=[])


def linked(lab, source, *flags, instrument=False):
    return lab.build(f"memory/{source}", "gcc", flags, instrument,
                     lab.pkg_config("--libs", "furrow-memory"))


def library(lab, source, *flags):
    return plain(lab, source, "gcc", "-shared", "-fPIC", "-fno-builtin", *flags)


def watch(lab, *command, **options):
    return lab.trace("furrow", "run", "--memory", "--", *command, **options)


def scene(lab, *arguments, cc="gcc", **options):
    return watch(lab, plain(lab, "scenes.c", cc, "-fno-builtin"), *arguments, **options)


def line_of(source, remark):
    lines = (PROGRAMS / "memory" / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if remark in line)


def counter_values(lab, result):
    printed = lab.run("otf2-print", result.directory / "traces.otf2", check=True).stdout
    return [float(value) for value in re.findall(r'"Heap bytes" <\d+>; DOUBLE; ([^)]+)\)', printed)]


def view(lab, result, *options):
    done = lab.furrow("report", "--format", "csv", *options, result.directory)
    return list(csv.DictReader(io.StringIO(done.stdout)))


def check_kinds(heap):
    names = [*KINDS, "by_malloc", "by_strndup"]
    assert heap.by("allocations", names) == {**dict.fromkeys(KINDS, 4), "by_malloc": 8,
                                             "by_strndup": 5}
    assert heap.by("unfreed_blocks", names) == dict.fromkeys(names, 1)
    sizes = {name: size for name, size in KINDS.items() if size}
    assert heap.by("unfreed_bytes", names) == {**sizes, "by_malloc": 101, "by_strndup": 7}
    assert heap.by("bytes", KINDS) == {**{name: 4 * size for name, size in sizes.items()},
                                       "by_realloc": 4 * (100003 + 101)}
    assert heap.of("by_asprintf", "unfreed_bytes") == (114,)


def test_every_function_of_the_allocator(lab, cc):
    result = scene(lab, "kinds", cc=cc)
    heap = Heap(result)
    check_kinds(heap)
    assert all("main" in use["callers"] for use in heap.uses), "Furrow's own show"
    assert {use["via"] for use in heap.uses if "by_strdup" in use["callers"]} == {""}
    assert all("asprintf" in use["via"] for use in heap.uses if "by_asprintf" in use["callers"])
    assert not result.notes
    result.judge()


@pytest.mark.parametrize("allocator", [pytest.param("jemalloc", marks=needs_jemalloc), "bump"])
def test_another_allocator_underneath(lab, allocator):
    preloaded = JEMALLOC if allocator == "jemalloc" else library(lab, "bump.c")
    check_kinds(Heap(scene(lab, "kinds", env={"LD_PRELOAD": str(preloaded)})))


def test_a_malloc_in_the_executable_is_explained(lab):
    result = watch(lab, plain(lab, "scenes.c", "gcc", "-fno-builtin", PROGRAMS / "memory/bump.c"),
                   "kinds")
    assert "scenes has a malloc of its own" in result.notes
    assert "heap" not in result.process


def test_failed_calls_change_nothing(lab):
    heap = Heap(scene(lab, "failures"))
    assert heap.of(None, "allocations", "bytes", "unfreed_blocks") == (2, 203, 0)


HOLDERS = ["early", "grid", "halo", "crumb", "late"]


def check_peak(heap):
    assert heap.by("peak_bytes", HOLDERS) == {"grid": 4 * MIB, "halo": 2 * MIB + 1, "crumb": 14}
    assert heap.by("unfreed_bytes", HOLDERS) == {"late": 3 * MIB, "crumb": 7}
    slices = heap.data["slices"]["most_bytes"]
    assert max(slices) == 6 * MIB + 15 == heap.of(None, "peak_bytes")[0]
    return slices


def test_who_holds_the_peak_and_when(lab):
    result = scene(lab, "peak")
    heap = Heap(result)
    slices = check_peak(heap)
    assert slices[-1] in (3 * MIB + 7, max(slices))
    assert 80e6 <= heap.data["peak"]["time_ns"][0] <= result.process["wall_ns"] - 40e6
    assert {use["line"] for use in heap.uses} == {line_of("scenes.c", "the helper's line")}
    assert counter_values(lab, result)[:2] == [pytest.approx(5 * MIB, rel=1e-5), 0]
    assert max(counter_values(lab, result)) == pytest.approx(6 * MIB, rel=1e-5)


def test_the_peak_may_be_the_end(lab):
    assert Heap(scene(lab, "growth")).by("peak_bytes", HOLDERS) == {"grid": 4 * MIB}


@pytest.mark.parametrize("ending", [0, signal.SIGSEGV, signal.SIGKILL])
def test_the_figures_need_no_timeline_and_no_exit(lab, ending):
    result = lab.trace(linked(lab, "scenes.c", "-fno-builtin"), "peak", int(ending),
                       status=-ending, memory="on", trace="off")
    if ending == signal.SIGKILL:
        lab.furrow("recover", result.directory)
    check_peak(Heap(result))


def test_a_storm_does_not_flood_the_trace_but_shows_its_peak(lab):
    result = scene(lab, "storm")
    values = counter_values(lab, result)
    new_highs = len(set(itertools.accumulate(values, max)))
    assert len(values) - new_highs < 4098 + result.process["wall_ns"] / 3e6
    assert max(values) == pytest.approx(3 * MIB, rel=1e-5) and values[-1] == 0
    assert Heap(result).of(None, "allocations", "peak_bytes") == (200000, 3 * MIB)


def test_linked_but_off_records_nothing(lab):
    assert "heap" not in lab.trace(linked(lab, "scenes.c", "-fno-builtin"), "kinds").process


def test_the_callers_go_on_in_the_instrumented_path(lab):
    program = linked(lab, "scenes.c", "-fno-builtin",
                     "-finstrument-functions-exclude-function-list=helper", instrument=True)
    result = lab.trace(program, "regions", memory="on")
    rows = view(lab, result, "--unfreed")
    assert [(re.sub(r" \(.*?\)", "", row["callers"]), row["region"]) for row in rows] == [
        ("helper < grid < regions < main", "'=set \"up\"\\x1b"),
        ("helper < halo < regions < main", "")]
    assert result.judge()["paths"] == result.tree()
    assert "\x1b" not in result.report


def test_a_pause_hides_allocations_but_not_frees(lab):
    heap = Heap(lab.trace(linked(lab, "scenes.c", "-fno-builtin"), "paused", memory="on"))
    assert heap.by("bytes", HOLDERS) == {"grid": 4 * MIB, "crumb": 7}
    assert heap.by("unfreed_bytes", HOLDERS) == {"crumb": 7}


def test_blocks_outlive_their_threads(lab):
    result = scene(lab, "handover")
    heap = Heap(result)
    names = ["by_malloc", "by_memalign", "by_valloc", "by_calloc"]
    assert heap.by("allocations", names) == dict(zip(names, [2500, 2500, 50, 50]))
    assert heap.by("unfreed_blocks", names) == {"by_memalign": 1, "by_calloc": 50}
    assert heap.of("produce", "peak_bytes") == (2500 * (101 + 106),)
    result.judge()


def test_threads_that_free_each_others_blocks(lab):
    result = scene(lab, "crowd")
    assert Heap(result).of("swap", "allocations", "bytes", "unfreed_blocks", "unfreed_bytes") == (
        400000, int(result.stdout), 0, 0)


def test_a_forked_child_has_a_heap_of_its_own(lab):
    result = scene(lab, "forks")
    assert len(result.profile["processes"]) == 2
    assert Heap(result, 0).by("unfreed_bytes", HOLDERS) == {"grid": 4 * MIB}
    child = Heap(result, 1)
    assert child.by("unfreed_bytes", HOLDERS) == {"halo": 2 * MIB + 1, "crumb": 7}
    assert child.of(None, "unfreed_bytes") == (2 * MIB + 15,)
    assert max(child.data["slices"]["most_bytes"]) == 2 * MIB + 15


def test_endless_variety_of_stacks_costs_only_callers(lab):
    heap = Heap(scene(lab, "recursion"))
    assert heap.of("helper", "allocations", "unfreed_bytes") == (2**17 + 1, 4 * MIB)
    assert len(heap.uses) < 1000
    assert [use["callers"][-1] for use in heap.uses if use["unfreed_bytes"]] == ["main"] * 2


def test_frames_that_vary_in_size(lab):
    assert Heap(scene(lab, "arrays")).by("allocations", ["left", "right"]) == {"left": 2000,
                                                                               "right": 1000}


def check_operators(heap):
    forms = {"plain": 2, "array": 3, "quiet": 1, "quiet_array": 1, "aligned": 2,
             "aligned_array": 2, "quiet_aligned": 1, "quiet_aligned_array": 1}
    assert heap.by("bytes", forms) == {name: count * 64 * place for place, (name, count)
                                       in enumerate(forms.items(), 1)}
    assert heap.by("unfreed_bytes", [*forms, "fill"]) == {"array": 128}
    assert {use["callers"][0] for use in heap.uses if "every_form" in use["callers"]} == set(forms)
    vector, = [use for use in heap.uses if "fill" in use["callers"]]
    assert (vector["allocations"], vector["bytes"]) == (11, 4 * 2047)
    assert vector["line"] == line_of("operators.cpp", "the vector's line")
    assert "push_back" in vector["via"]


CXX_FLAGS = ["-std=c++2b", "-fsized-deallocation"]


def test_every_form_of_new(lab, cc):
    check_operators(Heap(watch(lab, plain(lab, "operators.cpp", cc, *CXX_FLAGS))))


@needs_jemalloc
def test_a_new_that_calls_no_malloc(lab):
    check_operators(Heap(watch(lab, plain(lab, "operators.cpp", "gcc", *CXX_FLAGS),
                               env={"LD_PRELOAD": str(JEMALLOC)})))


def test_new_in_the_plugin_of_a_c_program(lab):
    check_operators(Heap(watch(lab, plain(lab, "host.c"),
                               library(lab, "operators.cpp", *CXX_FLAGS))))


def test_a_plugin_keeps_its_own_new(lab):
    heap = Heap(watch(lab, plain(lab, "host.c"), library(lab, "own_new.cpp")))
    assert heap.of("run", "allocations", "bytes") == (1, 8)


def test_an_aligned_new_has_the_size_asked_for(lab):
    (lab.directory / "aligned.cpp").write_text(
        "#include <new>\nvoid *kept;\nint main() { kept = new (std::align_val_t(4096)) char[9]; }")
    program = lab.build(lab.directory / "aligned.cpp", instrument=False, libs=[])
    assert Heap(watch(lab, program)).of("main", "bytes") == (9,)


def test_tracing_openmp_allocates_nothing(lab):
    command = [plain(lab, "../threads/openmp.c", "gcc", "-fopenmp"), "paths"]
    alone = watch(lab, *command, openmp="off", env={"ACC_PROFLIB": ""})
    assert Heap(watch(lab, *command)).of(None, "allocations") == Heap(alone).of(None, "allocations")


@pytest.mark.parametrize("flags", [[], ["-static-libstdc++"]])
def test_new_when_linked(lab, flags):
    program = linked(lab, "operators.cpp", *CXX_FLAGS, *flags)
    lab.trace(program)
    check_operators(Heap(lab.trace(program, memory="on")))


@pytest.mark.skipif(not shutil.which("gfortran"), reason="gfortran is missing")
def test_fortran(lab):
    heap = Heap(watch(lab, plain(lab, "fields.f90", "gcc", "-fno-inline")))
    assert heap.of("fields::create", "unfreed_bytes", "line") == (
        80000, line_of("fields.f90", "the field's line"))
    work = [use for use in heap.uses if use["callers"][0] == "fields::smooth" and not use["via"]]
    assert [(use["bytes"], use["unfreed_bytes"]) for use in work] == [(40000, 0)]


def test_malloc_inside_dlsym_and_before_constructors(lab):
    greedy = library(lab, "greedy_dlsym.c")
    heap = Heap(watch(lab, plain(lab, "early.c", "gcc", greedy)))
    assert heap.of("main", "allocations", "unfreed_bytes") == (1, 5000)
    assert heap.of("allocate_before_furrow", "bytes", "peak_bytes", "unfreed_bytes") \
        == (1300, 700, 0)


def test_mpi_allocates_at_its_call_sites(lab):
    mpi = Mpi(lab, "openmpi")
    program = lab.build("memory/ranks.c", "mpicc.openmpi", instrument=False, libs=[])
    result = mpi.launch(2, "furrow", "run", "--memory", "--", program)
    for rank in range(2):
        heap = Heap(result, rank)
        own = [use for use in heap.uses if use["line"] == line_of("ranks.c", "the rank's line")]
        assert [use["peak_bytes"] for use in own] == [(rank + 1) * 8 * MIB]
        assert not any("furrow" in Path(name).name for name in heap.data["names"])
    rows = view(lab, result, "--heap-peak")
    assert (rows[0]["peak_bytes"], rows[0]["region"]) == (str(24 * MIB), "")
    assert (rows[1]["function"], rows[1]["region"]) == ("main", "MPI_Init")
    assert "of rank 1, whose peak is highest" in result.report


def test_the_report(lab):
    result = scene(lab, "peak")
    assert re.search(r"66\.7 +1 +4\.00 MiB +helper \(scenes.c:\d+\) < grid", result.report)
    assert "#" * 50 in result.report
    assert max(map(len, result.report.partition("The heap of")[2].splitlines())) <= 100
    total, = view(lab, result, "--heap")
    assert [int(total[key]) for key in SUMS] == [6, 14 * MIB + 15, 4, 6 * MIB + 15, 2, 3 * MIB + 7]
    assert max(int(row["most_bytes"]) for row in view(lab, result, "--heap-time")) == 6 * MIB + 15
    merged, = view(lab, result, "--allocations", "--depth", "1")
    assert (merged["function"], merged["allocations"]) == ("helper", "6")
    assert " < early " in view(lab, result, "--allocated")[0]["callers"]
    assert [row["peak_bytes"] for row in view(lab, result, "--heap-peak", "--match", "^halo")] == [
        str(2 * MIB + 1)]
    document = json.loads(lab.furrow("report", "--format", "json", result.directory).stdout)
    assert document["unfreed"][0]["unfreed_bytes"] == 3 * MIB


@pytest.mark.parametrize("table, key, value", [
    ("frames", "caller", 1000), ("frames", "function", 1000), ("uses", "frame", 1000),
    ("uses", "thread", -1), ("uses", "path", 0)])
def test_a_damaged_profile_is_refused(lab, table, key, value):
    result = scene(lab, "growth")
    profile = result.profile
    profile["processes"][0]["heap"][table][key][0] = value
    (result.directory / "profile.json").write_text(json.dumps(profile))
    assert key in lab.furrow("report", result.directory, status=2).stderr


@pytest.mark.skipif(not shutil.which("valgrind"), reason="valgrind is missing")
def test_awk_agrees_with_valgrind(lab):
    (lab.directory / "lines").write_text("".join(f"{i * 7919 % 1000}\n" for i in range(1000)))
    command = ["awk", "{ seen[$1] = $1 \"x\" } END { for (key in seen) n++ }", "lines"]
    peer = lab.run("valgrind", "--tool=dhat", "--dhat-out-file=dhat.out", *command).stderr
    expected = [int(number.replace(",", "")) for moment in ("Total", "At t-gmax")
                for number in re.search(moment + r": +(\S+) bytes in (\S+)", peer).groups()]
    assert Heap(watch(lab, *command)).of(None, "bytes", "allocations", "peak_bytes",
                                         "peak_blocks") == tuple(expected)
