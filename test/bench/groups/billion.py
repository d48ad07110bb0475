"""a billion events against a tenth of that; only if named, as it needs 17 GB of disk"""
import json

from growth import TRACE_READERS, Input
from harness import expect

ONLY_IF_NAMED = True
THREADS = 2
EVENTS_A_ROUND = 2 * 242_785  # fib(25)
SAME = 1.1  # the kernel's count of resident pages is approximate


def measure(bench):
    case = Input(bench, "A billion events", 10**9, memory_growth=SAME)
    program = bench.program("recursion.c", "furrow")
    yield from case.record(
        "the run", lambda events: [program, 25, THREADS, events // THREADS // EVENTS_A_ROUND + 1],
        "FURROW_TRACE_LIMIT=20G")
    process, = json.loads((case.run_of(case.large) / "profile.json").read_text())["processes"]
    expect("millions of events in the trace",
           sum(thread["events"] for thread in process["threads"]) // 10**6, 1000)
    yield from case.read(["report RUN", *TRACE_READERS])
    case.discard()
