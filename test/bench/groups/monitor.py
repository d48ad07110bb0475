"""what the monitor adds to the start and the end of a program"""
from harness import Contender
from table import Row


def measure(bench):
    contenders, _ = bench.contenders("empty.c", [], ["furrow"])
    contenders["monitor"] = Contender(["env", "FURROW_MONITOR=on", *contenders["furrow"].command])
    contenders["furrow"] = Contender(["env", *contenders["furrow"].command])
    without, watched = (figures["wall_ms"] for figures in bench.race(contenders).values())
    yield Row("Empty program: added time of the monitor", watched - without, "ms")
