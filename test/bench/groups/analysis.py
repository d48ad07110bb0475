"""report, dump and analyze on 14 and 140 million events, against otf2-print"""
import json
import shutil

from groups.mpi import LAUNCHERS
from harness import HERE, Contender, expect
from table import Row

EVENTS = 14_000_000
EVENTS_A_ROUND = 200
SAME = 1.1  # the kernel's count of resident pages is approximate
COMMANDS = {
    "report --from-trace": 0.12,
    "dump": 0.33,
    "analyze": 0.25,
}


def record(bench, command, events):
    run = bench.scratch / "analyzed"
    bench.tool("env", f"FURROW_OUTPUT={run}", *command)
    processes = json.loads((run / "profile.json").read_text())["processes"]
    recorded = sum(thread["events"] for process in processes for thread in process["threads"])
    expect("millions of events in the trace", recorded // 10**6, events // 10**6)
    return run


def race(bench, command, events):
    """Records a run, and gives each reader's figures on it."""
    run = record(bench, command, events)
    contenders = {name: Contender(bench.silenced([bench.prefix / "bin/furrow", *name.split(), run]))
                  for name in COMMANDS}
    contenders["otf2-print"] = Contender(bench.silenced(["otf2-print", run / "traces.otf2"]))
    figures = bench.race(contenders)
    shutil.rmtree(run)
    return figures


def speeds(title, figures):
    for name, limit in COMMANDS.items():
        yield Row(f"`furrow {name}`, {title}", figures[name]["wall_ms"] / 1e3, "s", "otf2-print",
                  figures["otf2-print"]["wall_ms"] / 1e3, limit)


def measure(bench):
    serial = race(bench, [bench.program("recursion.c", "furrow"), 32, 1, 1], EVENTS)
    yield from speeds("14 million events of one thread", serial)

    program = bench.scratch / "exchange"
    bench.tool("mpicc.openmpi", "-O2", "-g", "-finstrument-functions",
               HERE / "programs/exchange.c", "-o", program)
    job = [*LAUNCHERS["openmpi"], "--oversubscribe", "--mca", "mpi_yield_when_idle", 1, "-np", 2,
           bench.prefix / "bin/furrow", "run", "--", program]
    short = race(bench, [*job, EVENTS // EVENTS_A_ROUND], EVENTS)
    yield from speeds("14 million events of two ranks", short)
    long = race(bench, [*job, 10 * EVENTS // EVENTS_A_ROUND], 10 * EVENTS)
    yield from speeds("140 million events of two ranks", long)
    for name in COMMANDS:
        yield Row(f"Memory: `furrow {name}`, 140 million events", long[name]["largest_kib"] / 1024,
                  "MiB", "14 million", short[name]["largest_kib"] / 1024, SAME)
