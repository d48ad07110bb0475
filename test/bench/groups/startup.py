"""what an empty program gains"""
from table import Row


def measure(bench):
    contenders, _ = bench.contenders("empty.c", [], ["plain", "furrow", "uftrace"])
    plain, furrow, uftrace = (figures["wall_ms"] for figures in bench.race(contenders).values())
    yield Row("Empty program: added time", furrow - plain, "ms", limit=20)
    yield Row("Empty program: added time", furrow - plain, "ms", "uftrace", uftrace - plain)
