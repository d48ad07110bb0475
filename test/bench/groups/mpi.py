"""what is added to an Irecv, an Isend and a Waitall to self, against EZTrace"""
import json
import shutil
import sys

from harness import HERE, Contender, expect
from table import Row

ROUNDS = 500_000
OUTSTANDING = 10_000
LAUNCHERS = {
    "openmpi": ["env", "OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                "mpirun.openmpi", "--bind-to", "none", "--mca", "pml", "ob1",
                "--mca", "btl", "self,vader", "--mca", "oob_tcp_if_include", "lo"],
    "mpich": ["env", "UCX_TLS=self,sm", "mpirun.mpich", "-launcher", "fork", "-hosts", "127.0.0.1",
              "-iface", "lo"],
}
TITLES = {"openmpi": "Open MPI", "mpich": "MPICH"}


def check_furrow(result):
    """A round is three calls and four records."""
    thread = json.loads((result / "profile.json").read_text())["processes"][0]["threads"][0]
    expect("rounds in Furrow's trace", min(thread["events"] // 10, ROUNDS), ROUNDS)


def check_eztrace(result):
    """The calls of a round alone take 72 bytes."""
    size = sum(path.stat().st_size for path in result.rglob("*.evt"))
    expect("rounds in EZTrace's trace", min(size // 72, ROUNDS), ROUNDS)


def added_ns(bench, family, program, outstanding, tools):
    prefixes = {
        "plain": ([], None),
        "furrow": ([bench.prefix / "bin/furrow", "run", "--"], check_furrow),
        "eztrace": (["eztrace", "-t", family, "-o", bench.result], check_eztrace),
    }
    arguments = [ROUNDS, outstanding]
    figures = bench.race({
        tool: Contender([*LAUNCHERS[family], "-np", 1, *prefix, program, *arguments], check)
        for tool, (prefix, check) in prefixes.items() if tool in ("plain", *tools)})
    return [figures[tool]["ns_per_call"] - figures["plain"]["ns_per_call"] for tool in tools]


def build(bench, compiler, source):
    program = bench.scratch / f"self_messages-{compiler}"
    bench.tool(compiler, "-O2", "-g", HERE / "programs" / source, "-o", program)
    return program


def measure(bench):
    for family, title in TITLES.items():
        if not (shutil.which(f"mpicc.{family}") and shutil.which("eztrace")):
            print(f"furrow: {title} is not measured: it or EZTrace is missing", file=sys.stderr)
            continue
        programs = {"C": build(bench, f"mpicc.{family}", "self_messages.c"),
                    "Fortran": build(bench, f"mpifort.{family}", "self_messages.f90")}
        added = {}
        for language, program in programs.items():
            added[language], peer = added_ns(bench, family, program, 0, ["furrow", "eztrace"])
            yield Row(f"Irecv + Isend + Waitall, {title}, {language}: added time", added[language],
                      "ns", "EZTrace", peer, 0.25)
        crowded, = added_ns(bench, family, programs["C"], OUTSTANDING, ["furrow"])
        yield Row(f"The same from C with {OUTSTANDING:,} requests outstanding", crowded, "ns",
                  "none outstanding", added["C"], 1.2)
