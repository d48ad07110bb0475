"""default settings on long runs: the cost of furrow wrap, and self times against perf"""
import json
import re
from collections import Counter
from typing import NamedTuple

from harness import COMPILERS, HERE, CannotMeasure, Contender
from table import Row

DEFAULTS = ["env", "-u", "FURROW_THROTTLE"]
CLONE = re.compile(r"\.(part|isra|constprop|cold|lto_priv)(\.\d+)?")
FRAME = re.compile(r"^\s*[0-9a-f]+ (.*) \((.*)\)$", re.MULTILINE)


class Workload(NamedTuple):
    title: str
    source: str
    small_size: int
    growth: int  # the time grows with this power of the size
    package: str = ""
    flags: tuple = ()


WORKLOADS = [
    Workload("Eigen, conjugate gradients", "eigen_solve.cpp", 60, 3, "eigen3"),
    Workload("stb, PNG and JPEG", "stb_coding.c", 500, 2, "stb"),
    Workload("OpenMP particles", "particles.c", 50, 1, flags=("-fopenmp",)),
]


def find_size(bench, workload, program):
    """An argument with which the program runs for at least bench.seconds."""
    size = workload.small_size
    while (seconds := bench.run(Contender([program, size]))["wall_ms"] / 1e3) < bench.seconds:
        size = round(size * min(1.15 * bench.seconds / seconds, 10) ** (1 / workload.growth))
    return size


def race(bench, workload, peer, traced):
    """The size, the two times in seconds, and the last traced run's profile."""
    size = find_size(bench, workload, peer)
    profile = {}

    def keep(result):
        profile.update(json.loads((result / "profile.json").read_text()))

    theirs, ours = bench.race({"peer": Contender([peer, size]),
                               "furrow": Contender([*DEFAULTS, traced, size], keep)}).values()
    if ours["result"] != theirs["result"]:
        raise CannotMeasure(f"{workload.title}: {ours['result']} instead of {theirs['result']}")
    return size, theirs["wall_ms"] / 1e3, ours["wall_ms"] / 1e3, profile


def sample(bench, program, size):
    """For each of perf's samples, the program's own functions on the stack, innermost first. Like
    Furrow, this gives the time in libraries and in the kernel to their callers."""
    bench.tool("perf", "record", "--event=cpu-clock", "--freq=300", "--call-graph=dwarf",
               "--no-buildid-cache", "--output=perf.data", program, size)
    printed = bench.tool("perf", "script", "--input=perf.data", "--fields=ip,sym,dso",
                         "--no-inline", "--no-demangle")
    stacks = [[CLONE.sub("", name) for name, file in FRAME.findall(block) if file == str(program)]
              for block in printed.split("\n\n")]
    return [stack for stack in stacks if stack]


def self_times(profile):
    times = Counter()
    for thread in profile["processes"][0]["threads"]:
        paths = thread["paths"]
        names = [profile["regions"][region]["mangled"] for region in paths["region"]]
        for name, parent, total in zip(names, paths["parent"], paths["total_ns"]):
            times[name] += total
            if parent >= 0:
                times[names[parent]] -= total
    return times


def largest_gap(ours, theirs):
    """In points of the whole, over the five largest functions of either."""
    names = {name for times in (ours, theirs) for name, _ in times.most_common(5)}
    our_sum, their_sum = sum(ours.values()), sum(theirs.values())
    return max(100 * abs(ours[name] / our_sum - theirs[name] / their_sum) for name in names)


def compare_with_perf(title, profile, stacks):
    muted = {profile["regions"][region]["mangled"]
             for region in profile["processes"][0].get("muted", [])}
    ours = self_times(profile)
    what = f"{title}: largest gap to perf in the five largest self times"
    folded = Counter(next((name for name in stack if name not in muted), "") for stack in stacks)
    yield Row(f"{what}, {len(muted)} muted functions in their callers", largest_gap(ours, folded),
              "points", limit=5)
    if muted:
        yield Row(f"{what}, with perf showing the muted ones apart",
                  largest_gap(ours, Counter(stack[0] for stack in stacks)), "points")


def measure_workload(bench, workload):
    source = HERE / "programs" / workload.source
    flags = list(workload.flags)
    if workload.package:
        flags += bench.tool("pkg-config", "--cflags", workload.package).split()
    arguments = [source, *flags, "-lm"]
    stem = f"first-{source.stem}"
    plain, wrapped = bench.build(source, f"{stem}-plain", *arguments), bench.scratch / stem
    bench.tool(bench.prefix / "bin/furrow", "wrap", COMPILERS[source.suffix], "-O2", "-g",
               "-pthread", "-o", wrapped, *arguments)
    size, theirs, ours, profile = race(bench, workload, plain, wrapped)
    yield Row(f"{workload.title}, furrow wrap: whole process", ours, "s", "not instrumented",
              theirs, limit=1.05)
    yield from compare_with_perf(workload.title, profile, sample(bench, plain, size))
    if source.suffix == ".cpp":
        empty, traced = (bench.program(source.name, hooks, flags) for hooks in ("libc", "furrow"))
        _, theirs, ours, _ = race(bench, workload, empty, traced)
        yield Row(f"{workload.title}, -finstrument-functions: whole process", ours, "s",
                  "empty hooks", theirs, limit=0.4)


def measure(bench):
    for workload in WORKLOADS:
        yield from measure_workload(bench, workload)
