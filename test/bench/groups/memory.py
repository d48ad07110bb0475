"""peak resident memory, for a run and one ten times as long"""
from table import Row

THREADS = 2
SAME = 1.1  # the kernel's count of resident pages is approximate


def peaks(bench, rounds):
    """MiB that a busy thread adds, the runtime's fixed share included, and MiB for finishing."""
    contenders, _ = bench.contenders("recursion.c", [27, THREADS, rounds], ["floor", "furrow"])
    contenders["furrow"].command.insert(0, bench.program("peak.c"))
    floor, furrow = bench.race(contenders).values()
    return (furrow["peak_kib"] - floor["peak_kib"]) / THREADS / 1024, furrow["largest_kib"] / 1024


def measure(bench):
    thread, finishing = peaks(bench, rounds=2)
    long_thread, long_finishing = peaks(bench, rounds=20)
    yield Row("Memory: a busy thread", thread, "MiB", limit=4)
    yield Row("Memory: a busy thread, ten times as long", long_thread, "MiB", limit=4)
    yield Row("Memory: a busy thread, ten times as long", long_thread, "MiB",
              "short run", thread, SAME)
    yield Row(f"Memory: finishing {THREADS} threads, ten times as long", long_finishing, "MiB",
              "short run", finishing, SAME)
