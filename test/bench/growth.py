"""Runs a command on a small and a large input, and sets the growth of its processor time and memory
against that of the input."""
import shutil
from dataclasses import dataclass

from table import Row

GROWTH = 10
ALLOWED = 1.5 * GROWTH  # sorting and cache misses add something to linear growth
ENOUGH_MS = 300

PROFILE_READERS = [
    "report RUN",
    "report --all RUN",
    "report --format json --tree RUN",
    "report --format csv --flat RUN",
    "report --format filter RUN",
    "diff RUN RUN",
    "export --format folded RUN",
]
TRACE_READERS = [
    "report --from-trace RUN",
    "report --format html RUN",
    "dump RUN",
    "dump --format json RUN",
    "check RUN",
    "analyze RUN",
    "export RUN",
]


@dataclass
class Input:
    """`title` describes the large input, whose size is GROWTH times that of the small one."""
    bench: object
    title: str
    large: int
    memory_growth: float = ALLOWED

    @property
    def sizes(self):
        return self.large // GROWTH, self.large

    def run_of(self, size):
        return self.bench.scratch / f"run-{size}"

    def clear(self, size):
        shutil.rmtree(self.run_of(size), ignore_errors=True)

    def cost(self, command, prepare):
        """The cheapest of several runs, or of one if it takes long."""
        runs = []
        while len(runs) < self.bench.runs and sum(run["cpu_ms"] for run in runs) < ENOUGH_MS:
            prepare()
            runs.append(self.bench.cost(command))
        return min(runs, key=lambda run: run["cpu_ms"])

    def compare(self, what, command_for, prepare=lambda size: None):
        small, large = (self.cost(command_for(size), lambda: prepare(size)) for size in self.sizes)
        title = f"{self.title}: {what}"
        yield Row(title, large["cpu_ms"], "ms", "a tenth", small["cpu_ms"], ALLOWED)
        yield Row(f"{title}, memory", large["largest_kib"] / 1024, "MiB", "a tenth",
                  small["largest_kib"] / 1024, self.memory_growth)

    def traced(self, size, command, *settings):
        return ["env", f"FURROW_OUTPUT={self.run_of(size)}", *settings, *command]

    def record(self, what, command_for, *settings):
        """The whole run, with finishing. It leaves the results for read()."""
        yield from self.compare(what, lambda size: self.traced(size, command_for(size), *settings),
                                self.clear)

    def recover(self, command_for):
        def kill(size):
            self.clear(size)
            self.bench.tool("sh", "-c", '"$@"; test $? = 137', "sh",
                            *self.traced(size, command_for(size), "KILL_AT_END=1"))

        yield from self.compare("`furrow recover RUN`", self.subcommand("recover RUN"), kill)

    def subcommand(self, line):
        return lambda size: [self.bench.prefix / "bin/furrow",
                             *(self.run_of(size) if word == "RUN" else word
                               for word in line.split())]

    def read(self, lines):
        for line in lines:
            yield from self.compare(f"`furrow {line}`", self.subcommand(line))

    def discard(self):
        for size in self.sizes:
            self.clear(size)
