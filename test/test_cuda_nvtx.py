"""NVTX through its real headers, with no GPU."""
import re

import pytest

from cuda_lab import Cuda
from mpi_lab import print_trace

WIDE = "w\u00e4rme \u20ac\U0001F525"


@pytest.fixture
def build(lab, build_dir):
    includes = Cuda(lab, build_dir).includes
    return lambda **options: lab.build("cuda/nvtx.c", flags=["-Wl,--no-as-needed", *includes],
                                       **options)


@pytest.mark.parametrize("how", ["linked", "run"])
def test_ranges_and_marks(lab, build, how):
    command = ([build(instrument=False)] if how == "linked"
               else ["furrow", "run", "--", build(instrument=False, libs=[])])
    result = lab.trace(*command)
    assert result.stdout == "0 1 0 0 1 -1\n" and len(result.stderr.splitlines()) == 1
    result.check({"outer": 1, f"outer;{WIDE}": 1, f"outer;{WIDE};solver: sweep": 1,
                  "outer;plain": 1, "outer;plain;(unnamed)": 1,
                  "request": 2, "crossing": 1, "never ended": 1,
                  **({"pthread_create": 1, "pthread_join": 1} if how == "run" else {})})
    assert re.findall(r'Value: "(.*)"', print_trace(result)) == ["ascii", "wide", "solver: plain"]
    times = result.tree("total_ns")
    assert times["request"] >= 40e6 and 20e6 <= times["crossing"] < times["request"]
    assert [thread["name"] for thread in result.process["threads"]].count("NVTX ranges") == 2


def test_ranges_outlive_the_instrumented_functions_that_push_them(lab, build):
    result = lab.trace(build())
    assert result.tree()[f"main;pushes;outer;{WIDE};solver: sweep"] == 1
    assert result.notes == ""
    result.judge()


def test_domains_need_not_nest(lab, build):
    result = lab.trace(build(instrument=False), "crossing")
    assert result.calls() == {"a": 1, "other: b": 1}
    result.judge()
