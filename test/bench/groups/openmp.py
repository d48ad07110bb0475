"""what `furrow run` adds to an empty parallel region of two threads"""
import json

from harness import HERE, Contender, expect
from table import Row

COUNT = 300_000
RUNTIMES = {"gcc": "libgomp", "clang": "LLVM's runtime"}


def check_regions(result):
    """A region is a fork and a join, and on each thread a team's two records and two calls."""
    threads = json.loads((result / "profile.json").read_text())["processes"][0]["threads"]
    expect("regions in Furrow's trace",
           min(sum(thread["events"] for thread in threads) // 14, COUNT), COUNT)


def measure(bench):
    furrow = [bench.prefix / "bin/furrow", "run"]
    for compiler, runtime in RUNTIMES.items():
        program = bench.scratch / f"empty_regions-{compiler}"
        bench.tool(compiler, "-O2", "-g", "-fopenmp", HERE / "programs/empty_regions.c",
                   "-o", program)
        figures = bench.race({
            "plain": Contender([program, COUNT]),
            "on": Contender([*furrow, "--", program, COUNT], check_regions),
        })
        alone, on = (figures[key]["ns_per_call"] for key in ("plain", "on"))
        yield Row(f"An empty parallel region of {alone:.0f} ns, {runtime}: added time", on - alone,
                  "ns", limit=500)
