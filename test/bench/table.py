"""The benchmark's output."""
import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Optional


def quantity(value, unit):
    digits = 0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2
    return f"{value:,.{digits}f} {unit}"


@dataclass
class Row:
    """`limit` bounds the ratio to the peer or, if there is no peer, the figure itself."""
    what: str
    figure: float
    unit: str
    peer: str = ""
    peer_figure: Optional[float] = None
    limit: Optional[float] = None

    @property
    def judged(self):
        return self.figure / self.peer_figure if self.peer else self.figure

    @property
    def missed(self):
        return self.limit is not None and round(self.judged, 2) > self.limit

    def __str__(self):
        peer = ratio = target = verdict = ""
        if self.peer:
            peer = f"{self.peer}: {quantity(self.peer_figure, self.unit)}"
            ratio = f"{self.judged:,.2f}"
        if self.limit is not None:
            target = f"≤ {self.limit:g} {'×' if self.peer else self.unit}"
            verdict = "**missed**" if self.missed else "met"
        cells = [self.what, quantity(self.figure, self.unit), peer, ratio, target, verdict]
        return f"| {' | '.join(cells)} |"


def heading(bench):
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    file_system = bench.tool("df", "--output=fstype", bench.scratch).split()[-1]
    compiler = bench.tool("gcc", "-dumpfullversion").strip()
    peer = bench.tool("uftrace", "--version").split()[1]
    return (f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
            f"{memory:.0f} GiB, Linux {platform.release()}, traces on {file_system}; "
            f"gcc {compiler} -O2, uftrace {peer}; median of {bench.runs}, interleaved.\n\n"
            "| Measurement | Furrow | Beside it | Ratio | Target | |\n"
            "|---|--:|--:|--:|--:|---|")
