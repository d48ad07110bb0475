"""the cost of a user region against that of a call"""
import shutil
import sys

from table import Row

COUNT = 5_000_000


def measure(bench):
    def contender(program, *arguments):
        return bench.under_furrow([program, *arguments, COUNT], COUNT)

    in_c = bench.program("regions.c", "furrow")
    regions = [
        ("by handle, C", contender(in_c, "handle"), 1),
        ("by name, C", contender(in_c, "name"), 2),
        ("by FURROW_SCOPE, C++", contender(bench.program("scopes.cpp", "furrow")), 2),
    ]
    if shutil.which("gfortran"):
        flags = ["-fno-instrument-functions"]
        regions.append(("by name, Fortran",
                        contender(bench.program("named_regions.f90", "furrow", flags)), 2))
    else:
        print("furrow: no gfortran, so Fortran regions are not measured", file=sys.stderr)
    figures = bench.race({"call": contender(in_c, "call"), **{how: run for how, run, _ in regions}})
    for how, _, limit in regions:
        yield Row(f"A region {how}", figures[how]["ns_per_call"], "ns",
                  "a call", figures["call"]["ns_per_call"], limit)
