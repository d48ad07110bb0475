"""every feature and subcommand on an input and on a tenth of it: processor time and memory"""
import json
import os
import re
import shlex

import units
from growth import PROFILE_READERS, TRACE_READERS, Input
from harness import HERE, CannotMeasure
from table import Row
from units import INTERFACES, LANGUAGES, Toolchain

READERS = PROFILE_READERS + TRACE_READERS
UNIT_FUNCTIONS = 500
FILTERED = "FURROW_EXCLUDE=*step_1*,*<1*"
SHAPES = [
    ("A million call paths", "paths", 10**6, ["report --callers branch_3 RUN"]),
    ("Recursion 50,000 deep", "depth", 50_000, ["report --tree --fold-recursion RUN"]),
    ("10 million events", "events", 10**7, ["dump --from 1h RUN"]),
    ("1,000 threads at once", "threads", 1000, ["report --per-thread RUN"]),
    ("2,000 threads in turn", "turns", 2000, []),
    ("200 forked processes", "forks", 200, []),
]
FEATURES = [
    ("100,000 region names", "regions"),
    ("100,000 counter names", "counters"),
    ("100,000 different marks", "marks"),
    ("100,000 pauses", "pauses"),
    ("100,000 calls of `furrow_get_stack`", "stacks"),
]
RESOURCES = [
    ("100,000 files", "files", 100_000, "--io", "--io --io-paths"),
    ("A million blocks with a stack each", "blocks", 10**6, "--memory", "--heap-peak --unfreed"),
    ("500,000 parallel regions", "regions", 500_000, "--openmp", "--openmp"),
    ("A million tasks", "tasks", 10**6, "--openmp", "--openmp"),
]


def expect_regions(case, least):
    regions = json.loads((case.run_of(case.large) / "profile.json").read_text())["regions"]
    placed = sum(1 for region in regions if region["line"])
    if placed < least:
        raise CannotMeasure(f"{case.title}: only {placed:,} functions have a source line")


def shape_command(program, shape):
    return lambda size: [*program, shape, size]


def functions(bench):
    case = Input(bench, "100,000 functions", 100_000 // UNIT_FUNCTIONS)
    for language, suffix in LANGUAGES.items():
        for interface in INTERFACES:
            programs = Toolchain(bench, interface).programs(suffix, UNIT_FUNCTIONS, case.sizes)

            def command(size):
                return [*programs[size], "functions", size]

            if interface == "wrapped":
                yield from case.record(f"{language}, filtered", command, FILTERED)
            yield from case.record(f"{language}, {interface}", command)
            expect_regions(case, 100_000)
            if (language, interface) == ("C++", "linked"):
                yield from case.recover(command)
                yield from case.read([*READERS, "report --flat --match Solver.*7 RUN"])
    case.discard()


def filter_files(bench):
    case = Input(bench, "100,000 functions and 50,000 filter rules", 100_000 // UNIT_FUNCTIONS)
    programs = Toolchain(bench, "linked").programs(".c", UNIT_FUNCTIONS, case.sizes)
    for size in case.sizes:
        rules = (f"EXCLUDE {units.unit_name(unit)}_step_{step}{'*' * (step % 4 == 0)}"
                 for unit in range(size) for step in range(0, UNIT_FUNCTIONS, 2))
        (bench.scratch / f"{size}.filter").write_text(
            "\n".join(["SCOREP_REGION_NAMES_BEGIN", *rules, "SCOREP_REGION_NAMES_END\n"]))
    yield from case.record("the run", lambda size: [f"FURROW_FILTER={size}.filter", *programs[size],
                                                    "functions", size])
    yield from case.compare("`furrow config check`", lambda size: [
        bench.prefix / "bin/furrow", "config", "check", f"{size}.filter"])
    case.discard()


def hot_functions(bench):
    case = Input(bench, "3,000 functions to mute", 30)
    for interface in "linked", "wrapped":
        programs = Toolchain(bench, interface).programs(".c", 100, case.sizes)
        yield from case.record(interface, lambda size: [*programs[size], "hot", size],
                               "FURROW_THROTTLE=on")
    case.discard()


def debug_information(bench):
    toolchain = Toolchain(bench, "linked")
    unit = toolchain.compile(HERE / "programs/heavy_unit.cpp", "-fno-eliminate-unused-debug-types")
    unit_bytes = int(re.search(r"\.debug_info +(\d+)", bench.tool("size", "-A", unit))[1])
    case = Input(bench, "500 MB of debug information", 500 * 10**6 // unit_bytes + 1)
    programs = {size: toolchain.shapes(f"heavy-{size}", ".cpp", ["-fuse-ld=gold", *[unit] * size])
                for size in case.sizes}

    def command(size):
        return [*programs[size], "functions", 0]

    yield from case.record("a function of every unit", command)
    expect_regions(case, case.large)
    yield from case.record("filtered", command, FILTERED)
    yield from case.recover(command)
    case.discard()
    for program in programs.values():
        os.remove(program[-1])


def libraries(bench):
    toolchain = Toolchain(bench, "linked")
    # Renaming spoils the hash table of symbols, so a library must not look for its own.
    library = toolchain.link(".c", "unit.so", "-shared", "-fPIC", "-Wl,-Bsymbolic",
                             units.write_unit(bench, ".c", 20), toolchain.caller(1))
    units.copy_unit(library[-1], 1000, ".so")
    program = toolchain.shapes()
    for title, shape, size in [("1,000 libraries at once", "libraries", 1000),
                               ("10,000 libraries in turn", "reloads", 10_000)]:
        case = Input(bench, title, size)
        yield from case.record("the run", shape_command(program, shape))
        yield from case.record("filtered", shape_command(program, shape), FILTERED)
        case.discard()


def shapes(bench):
    programs = {interface: Toolchain(bench, interface).shapes(f"shapes-{interface}")
                for interface in INTERFACES}
    for title, shape, size, more_readers in SHAPES:
        case = Input(bench, title, size)
        for interface, program in programs.items():
            yield from case.record(interface, shape_command(program, shape))
        linked = shape_command(programs["linked"], shape)
        yield from case.record("with a counter", linked, "FURROW_COUNTERS=rusage::minor_faults")
        yield from case.record("flight recorder", linked, "FURROW_TRACE_LAST=4M")
        yield from case.recover(linked)
        yield from case.read(READERS + more_readers)
        case.discard()


def crowds(bench):
    """Large in two directions at once, which shows any cost of threads times functions."""
    programs = Toolchain(bench, "linked").programs(".c", 100, [1000])
    threads = Input(bench, "1,000 threads with 100 functions each of their own", 1000)
    yield from threads.record("the run", shape_command(programs[1000], "threads"))
    yield from threads.read([*READERS, "report --per-thread RUN"])
    threads.discard()

    ranks = Input(bench, "200 ranks with 100 functions each of their own", 200)
    launch = 'for rank in $(seq 0 $(($0 - 1))); do SLURM_PROCID=$rank "$@" rank $rank; done'
    yield from ranks.record("the run", lambda size: [
        "SLURM_JOB_ID=1", "SLURM_STEP_ID=0", f"SLURM_STEP_NUM_TASKS={size}", "sh", "-ec", launch,
        size, *programs[1000]])
    yield from ranks.read([*READERS, "report --over-ranks RUN", "report --per-thread RUN"])
    ranks.discard()


def features(bench):
    source = HERE / "programs/features.c"
    linked, wrapped = Toolchain(bench, "linked"), Toolchain(bench, "wrapped")
    programs = {
        "Fortran, wrapped": wrapped.link(".f90", "features-fortran", source.with_suffix(".f90")),
        "C++, wrapped": wrapped.link(".cpp", "features-cpp", source),
        "C, linked": linked.link(".c", "features-c", source),
    }
    for title, feature in FEATURES:
        case = Input(bench, title, 100_000)
        for how, program in programs.items():
            yield from case.record(how, shape_command(program, feature))
        yield from case.read(["report RUN", *TRACE_READERS] if feature != "stacks" else [])
        case.discard()


def resources(bench):
    program = bench.build("resources.c", "resources", "-fopenmp", HERE / "programs/resources.c")
    for title, shape, size, option, views in RESOURCES:
        case = Input(bench, title, size)
        yield from case.record(f"`furrow run {option}`", shape_command(
            [bench.prefix / "bin/furrow", "run", option, "--", program], shape))
        yield from case.read(["report RUN", f"report {views} RUN", *TRACE_READERS])
        case.discard()


def messages(bench):
    source = HERE / "programs/made_up_job.c"
    writer = bench.build(source, "made_up_job", source,
                         *shlex.split(bench.tool("pkg-config", "--cflags", "--libs", "otf2")))
    for case, dimensions in [
            (Input(bench, "A made-up trace of 5,000 ranks", 5000), lambda size: (size, 50)),
            (Input(bench, "A made-up trace of 500,000 tags", 125_000), lambda size: (4, size))]:
        for size in case.sizes:
            bench.tool(writer, case.run_of(size), *dimensions(size))
        yield from case.read([*TRACE_READERS, "report --all RUN"])
        case.discard()


def without_input(bench):
    for line in "info", "config default", "config show", "counters", "wrap --flags gcc":
        cost = bench.cost([bench.prefix / "bin/furrow", *line.split()])
        yield Row(f"`furrow {line}`", cost["cpu_ms"], "ms")


PARTS = [functions, filter_files, hot_functions, debug_information, libraries, shapes, crowds,
         features, resources, messages, without_input]


def measure(bench):
    for part in PARTS:
        yield from part(bench)
