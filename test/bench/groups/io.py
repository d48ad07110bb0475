"""what --io adds to POSIX and stdio calls, and what its wrappers cost while they are off"""
import functools
import json
import shlex

from harness import HERE, Contender, expect
from table import Row

# What is called, how often, and the most that it may gain.
CALLS = [("read", 2_000_000, 60), ("write", 2_000_000, 60), ("fwrite", 5_000_000, 60),
         ("fprintf", 5_000_000, 60), ("putc", 20_000_000, 60), ("open", 200_000, None)]
TITLES = {"open": "open and close"}


def check_calls(name, count, result):
    """Its own figures take the program a few calls more."""
    profile = json.loads((result / "profile.json").read_text())
    paths = profile["processes"][0]["threads"][0]["paths"]
    calls = sum(calls for region, calls in zip(paths["region"], paths["calls"])
                if profile["regions"][region]["name"] == name)
    expect(f"calls of {name} in Furrow's profile", min(calls, count), count)


def measure(bench):
    package = next(bench.prefix.glob("lib*/**/furrow-io.pc"))
    libraries = shlex.split(bench.tool("env", f"PKG_CONFIG_PATH={package.parent}", "pkg-config",
                                       "--libs", "furrow-io"))
    plain = bench.program("file_calls.c")
    linked = bench.build("file_calls.c", "file_calls-linked", HERE / "programs/file_calls.c",
                         *libraries)
    for name, count, limit in CALLS:
        figures = bench.race({
            "plain": Contender([plain, name, count]),
            "on": Contender([bench.prefix / "bin/furrow", "run", "--io", "--", plain, name, count],
                            functools.partial(check_calls, name, count)),
            "off": Contender([linked, name, count]),
        })
        alone, on, off = (figures[key]["ns_per_call"] for key in ("plain", "on", "off"))
        title = TITLES.get(name, name)
        yield Row(f"{title} with `--io`: added time", on - alone, "ns", limit=limit)
        yield Row(f"{title}, wrappers linked but off", off, "ns", "without them", alone)
