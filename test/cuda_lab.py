"""Builds programs against the CUDA toolkit, or against the stand-in for its driver."""
import json
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import pytest

from lab import TESTS
from mpi_lab import parse_fields, print_trace

EVENT = re.compile(r"^([A-Z]\w+) +(\d+) +(\d+) *(.*)", re.MULTILINE)
STAND_IN = TESTS / "cupti"


class Piece(NamedTuple):
    start: int
    end: int
    name: str
    details: list  # (kind, fields) of the events within it


class Cuda:
    def __init__(self, lab, build_dir):
        if not list(lab.prefix.rglob("cuda.so")):
            pytest.skip("Furrow was built without the CUDA toolkit")
        self.lab = lab
        self.found = dict(re.findall(r"^(\w+):\w*PATH=(.*)", (build_dir / "CMakeCache.txt")
                                     .read_text(), re.MULTILINE))
        self.includes = [f"-isystem{self.found[name + '_INCLUDE_DIR']}"
                         for name in ("CUPTI", "CUDA", "NVTX")]

    def stand_in(self):
        """What to compile and link with, so that a program has the stand-in as its driver."""
        library = self.lab.cache / "libcuda.so.1"
        if not library.exists():
            built = self.lab.run("gcc", "-O1", "-g", "-shared", "-fPIC", "-pthread", *self.includes,
                                 STAND_IN / "driver.c", STAND_IN / "activity.c", "-o", library)
            assert built.returncode == 0, built.stderr
        return [f"-I{STAND_IN}", library]

    def build(self, source, **options):
        return self.lab.build(Path("cuda") / source, flags=self.stand_in(), **options)

    def trace(self, case, **options):
        return self.lab.trace(self.build("timeline.c"), case, **options)

    def nvcc(self, source):
        """Compiles as a user would: with the runtime linked statically, and without Furrow."""
        if not Path(self.found["CUDA_NVCC"]).exists():
            pytest.skip("nvcc is not installed")
        built = self.lab.cache / source.with_suffix(".o").name
        if not built.exists():
            done = self.lab.run(self.found["CUDA_NVCC"], "-c", "-Xcompiler",
                                "-finstrument-functions", source, "-o", built)
            assert done.returncode == 0, done.stderr
        return built

    def view(self, result, *options):
        """The one table of a view."""
        printed = self.lab.furrow("report", "--format=json", *options, result.directory).stdout
        tables = json.loads(printed)
        key, = {"gpus", "kernels", "transfers", "gpu_paths", "gpu_advice"} & set(tables)
        return tables[key]


def rows(table):
    return [dict(zip(table, values)) for values in zip(*table.values())]


def work(result, process=0):
    """{(call path, name): calls} of all that the devices did."""
    profile, calls = result.profile, defaultdict(int)
    paths = [each for owner, _, each in result.threads() if owner["number"] == process]
    for row in rows(profile["processes"][process]["gpu"]["work"]):
        path = paths[row["thread"]][row["path"]] if row["path"] >= 0 else None
        calls[path, profile["regions"][row["region"]]["name"]] += row["calls"]
    return dict(calls)


def timelines(result):
    """{(group, location): the innermost pieces there}, by otf2-print."""
    names = {number: (group, name) for number, name, group in re.findall(
        r'^LOCATION +(\d+) +Name: "([^"]*)".*Group: "([^"]*)"', print_trace(result, "-G"), re.M)}
    pieces, latest = defaultdict(list), {}
    for kind, location, time, text in EVENT.findall(print_trace(result)):
        if kind == "ENTER":
            latest[location] = Piece(int(time), 0, parse_fields(text)["Region"], [])
        elif kind == "LEAVE" and location in latest:
            pieces[names[location]].append(latest.pop(location)._replace(end=int(time)))
        elif location in latest:
            latest[location].details.append((kind, parse_fields(text)))
    return dict(pieces)
