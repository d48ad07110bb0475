"""the cost of an event with counters, beyond one PAPI_read a component"""
import json

from harness import HERE, CannotMeasure, Contender, expect
from table import Row

EVENTS = [("a software-defined event", "sde:::bench::work", 2_000_000),
          ("a perf software event", "perf::PAGE-FAULTS", 300_000)]

GENERIC_PMU = HERE.parent / "programs/counters/generic_pmu.c"


def check_counted(calls):
    def check(result):
        profile = json.loads((result / "profile.json").read_text())
        thread = profile["processes"][0]["threads"][0]
        if not thread.get("counters"):
            raise CannotMeasure(f"the counter is missing: {profile['counters'][0]['missing']}")
        expect("enters, leaves and metric records in Furrow's trace", thread["events"], 4 * calls)
    return check


def measure(bench):
    source = HERE / "programs" / "counted.c"
    plain = bench.build(source, "counted-plain", source, GENERIC_PMU, "-lpapi", "-lsde")
    traced = bench.build(source, "counted-furrow", "-finstrument-functions", source, "-lpapi",
                         "-lsde", *bench.furrow_libs)
    for what, event, calls in EVENTS:
        settings = [f"FURROW_COUNTERS={event}"]
        figures = bench.race({
            "papi": Contender(["env", "LIBPFM_FORCE_PMU=perf", plain, event, calls]),
            "furrow": Contender(["env", *settings, traced, "calls", calls], check_counted(calls)),
        })
        read, whole = (figures[name]["ns_per_call"] / 2 for name in ("papi", "furrow"))
        yield Row(f"An event with {what}", whole, "ns", "PAPI_read", read)
        yield Row(f"An event with {what}, beyond PAPI_read", whole - read, "ns", limit=20)
