"""Builds and launches MPI programs on this host, and reads the events of their traces."""
import hashlib
import re
import shutil
import subprocess
from collections import defaultdict
from typing import NamedTuple

import pytest

from lab import PROGRAMS, TIMEOUT

FAMILIES = ["openmpi", "mpich"]
LAUNCHERS = {
    "openmpi": ["mpirun.openmpi", "--oversubscribe", "--bind-to", "none"],
    "mpich": ["mpirun.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-iface", "lo"],
}
ON_THIS_HOST = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader", "OMPI_MCA_osc": "sm,pt2pt",
    "OMPI_MCA_oob_tcp_if_include": "lo", "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none", "UCX_TLS": "self,sm",
    "HWLOC_COMPONENTS": "-gl",
}
EVENT = re.compile(r"^([A-Z_]+) +(\d+) +(\d+) *(.*)", re.MULTILINE)


class Event(NamedTuple):
    rank: int
    time: int
    kind: str
    stack: tuple
    fields: dict  # as otf2-print names them; a peer is its rank, and a reference its name

    def pick(self, *names):
        return tuple(self.fields[name] for name in names)


def parse_fields(text):
    fields = {}
    for name, quoted, word in re.findall(r'([A-Z][\w ]*): (?:"([^"]*)"|(\{[^}]*\}|[^, ]+))', text):
        fields[name] = int(word) if word.isdigit() else word or quoted
    return fields


def print_trace(result, *options):
    printed = subprocess.run(["otf2-print", *options, result.directory / "traces.otf2"],
                             capture_output=True, text=True, timeout=TIMEOUT, check=True).stdout
    assert "INVALID" not in printed
    return printed


class Records:
    """All of a trace's events but Enter and Leave."""

    def __init__(self, result):
        self.events, stacks = [], defaultdict(list)
        for kind, location, time, text in EVENT.findall(print_trace(result)):
            fields, stack = parse_fields(text), stacks[location]
            if kind == "ENTER":
                stack.append(fields["Region"])
            elif kind == "LEAVE":
                stack.pop()
            else:
                rank = int(location) & 0xffffffff
                self.events.append(Event(rank, int(time), kind, tuple(stack), fields))

    def within(self, region, rank=None, kinds=".*"):
        return [event for event in self.events if region in event.stack
                and rank in (None, event.rank) and re.fullmatch(kinds, event.kind)]

    def received(self, region, rank):
        return [event.pick("Sender", "Tag", "Length")
                for event in self.within(region, rank, "MPI_I?RECV")]

    def collectives(self, region, rank):
        return [event.pick("Operation", "Root", "Sent", "Received")
                for event in self.within(region, rank, ".*COLLECTIVE_(END|COMPLETE)")
                if "HANDLE" not in event.fields["Operation"]]


class Mpi:
    def __init__(self, lab, family):
        if not shutil.which(f"mpicc.{family}"):
            pytest.skip(f"{family} is not installed")
        self.lab, self.family = lab, family
        self.other = next(each for each in FAMILIES if each != family)
        lab.env.update(ON_THIS_HOST)

    def build(self, source, *flags):
        """Compiles a file under test/programs/mpi, without Furrow unless `flags` name it."""
        source = PROGRAMS / "mpi" / source
        compiler, own_flags = (("mpicc", ["-finstrument-functions", "-pthread"])
                               if source.suffix == ".c" else ("mpifort", ["-w"]))
        command = [f"{compiler}.{self.family}", "-O1", "-g", *own_flags, source, *flags]
        program = self.lab.cache / hashlib.sha1(repr(command).encode()).hexdigest() / source.stem
        if not program.exists():
            program.parent.mkdir(exist_ok=True)
            built = self.lab.run(*command, "-o", program)
            assert built.returncode == 0, built.stderr
        return program

    def launch(self, ranks, *command, **options):
        return self.lab.trace(*LAUNCHERS[self.family], "-np", ranks, *command, **options)

    def trace(self, ranks, *command, **options):
        return self.launch(ranks, "furrow", "run", "--", *command, **options)

    def live(self, ranks, life, **options):
        return self.trace(ranks, self.build("lives.c"), life, **options)

    def launch_each(self, prefixes, *command, **options):
        """One rank for each prefix, which comes before its `furrow run`."""
        words = [word for prefix in prefixes
                 for word in (":", "-np", 1, *prefix, "furrow", "run", "--", *command)]
        return self.launch(1, *words[3:], **options)


def judge_complete(result, messages):
    summary = result.judge()
    assert (summary["communication_complete"], summary["messages"]) == (True, messages)
    return summary
