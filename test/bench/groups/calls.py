"""the cost of a call, in the run and for the whole process"""
from table import Row

WORKLOADS = [
    ("fib(32)", "recursion.c", [32, 1, 1]),
    ("1,000 callees", "callees.c", []),
    ("fib(32) in two threads", "recursion.c", [32, 2, 1]),
]


def measure(bench):
    for title, source, arguments in WORKLOADS:
        contenders, _ = bench.contenders(source, arguments, ["floor", "furrow", "uftrace"])
        floor, furrow, uftrace = bench.race(contenders).values()
        call = (f"{title}: a call, in the run", furrow["ns_per_call"], "ns")
        yield Row(*call, "clock-only hooks", floor["ns_per_call"], limit=1.35)
        yield Row(*call, "uftrace", uftrace["ns_per_call"])
        yield Row(f"{title}: whole process", furrow["wall_ms"], "ms",
                  "uftrace", uftrace["wall_ms"], limit=0.65)
