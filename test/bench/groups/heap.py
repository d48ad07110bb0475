"""what --memory adds to a malloc and to a free"""
import functools
import json
import shlex
import shutil
import sys

from harness import HERE, Contender, expect
from table import Row

LIMIT_NS = 60
BATCH = 1024
ROUNDS = 1000
CASES = [  # what, threads, live blocks a thread, least size, which are freed
    ("1,024 live blocks", 1, BATCH, 16, "oldest"),
    ("1,024 live blocks a thread, 2 threads", 2, BATCH, 16, "oldest"),
    ("2 million live blocks", 1, 2048 * BATCH, 16, "oldest"),
    ("2 million live blocks, 2 threads", 2, 1024 * BATCH, 16, "oldest"),
    ("2 million live blocks, freed at random", 1, 2048 * BATCH, 16, "random"),
    ("blocks of 4 KiB, 2 threads", 2, BATCH, 4096, "oldest"),
    ("blocks of 64 KiB, 2 threads", 2, BATCH, 65536, "oldest"),
]


def check_count(count, result):
    heap = json.loads((result / "profile.json").read_text())["processes"][0]["heap"]
    names = [heap["names"][heap["frames"]["function"][frame]] for frame in heap["uses"]["frame"]]
    expect("allocations in Furrow's profile",
           sum(each for name, each in zip(names, heap["uses"]["allocations"]) if name == "take"),
           count)


def under_heaptrack(bench, command):
    """Its own lines are not figures."""
    return Contender(["sh", "-c", 'heaptrack -o heaptrack.out "$@" | grep "_ns "', "-", *command])


def gains(bench, contenders):
    figures = bench.race(contenders)
    return {call: {name: each[f"{call}_ns"] - figures["plain"][f"{call}_ns"]
                   for name, each in figures.items()} for call in ("malloc", "free")}


def measure(bench):
    program = bench.program("allocations.c")
    has_peer = shutil.which("heaptrack")
    if not has_peer:
        print("furrow: no heaptrack to compare with", file=sys.stderr)
    for what, threads, live, size, order in CASES:
        command = [program, threads, live, size, ROUNDS, order]
        contenders = {
            "plain": Contender(command),
            "furrow": Contender([bench.prefix / "bin/furrow", "run", "--memory", "--", *command],
                                functools.partial(check_count, threads * (live + ROUNDS * BATCH))),
        }
        if has_peer and (live, size) == (BATCH, 16):
            contenders["heaptrack"] = under_heaptrack(bench, command)
        for call, gain in gains(bench, contenders).items():
            title = f"Heap: added to a {call}, {what}"
            yield Row(title, gain["furrow"], "ns", limit=LIMIT_NS)
            if "heaptrack" in gain:
                yield Row(title, gain["furrow"], "ns", "heaptrack", gain["heaptrack"])

    package = next(bench.prefix.glob("lib*/**/furrow-memory.pc"))
    libraries = bench.tool("env", f"PKG_CONFIG_PATH={package.parent}", "pkg-config", "--libs",
                           "furrow-memory")
    linked = bench.build("allocations.c", "allocations-linked", HERE / "programs/allocations.c",
                         *shlex.split(libraries))
    contenders = {name: Contender([each, 1, BATCH, 16, ROUNDS, "oldest"])
                  for name, each in (("plain", program), ("off", linked))}
    for call, gain in gains(bench, contenders).items():
        yield Row(f"Heap: added to a {call}, linked but off", gain["off"], "ns")
