"""Builds the benchmark's programs, runs them in turn, and checks that no call was left out."""
import functools
import json
import os
import shlex
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional

HERE = Path(__file__).resolve().parent
COMPILERS = {".c": "gcc", ".cpp": "g++", ".f90": "gfortran"}


class CannotMeasure(Exception):
    pass


@dataclass
class Contender:
    """A command, and a check of the result directory that it leaves."""
    command: list
    check: Optional[Callable[[Path], None]] = None


def expect(what, found, wanted):
    if found != wanted:
        raise CannotMeasure(f"{what}: {found:,} instead of {wanted:,}")


def check_furrow(calls, result):
    processes = json.loads((result / "profile.json").read_text())["processes"]
    threads = [thread for process in processes for thread in process["threads"]]
    expect("calls in Furrow's profile",
           sum(sum(thread["paths"]["calls"]) for thread in threads), calls)
    expect("events in Furrow's trace", sum(thread["events"] for thread in threads), 2 * calls)


def check_uftrace(calls, result):
    # A record takes 16 bytes in a file named after its thread.
    records = sum(path.stat().st_size for path in result.glob("[0-9]*.dat")) // 16
    expect("records in uftrace's trace", records, 2 * calls)


class Bench:
    def __init__(self, scratch, prefix, runs, seconds):
        self.scratch = scratch
        self.runs = runs
        self.seconds = seconds
        self.result = scratch / "result"
        self.environment = {name: value for name, value in os.environ.items()
                            if not name.startswith(("FURROW_", "UFTRACE_"))}
        self.environment["FURROW_OUTPUT"] = str(self.result)
        self.environment["FURROW_THROTTLE"] = "off"  # most targets are for every call recorded
        self.prefix = prefix.resolve() if prefix else self.install()
        package = next(self.prefix.glob("lib*/**/furrow.pc"), None)
        if not package:
            raise CannotMeasure(f"no Furrow is installed in {self.prefix}")
        self.furrow_cflags = shlex.split(self.tool("pkg-config", "--cflags", package))
        self.furrow_libs = shlex.split(self.tool("pkg-config", "--libs", package))

    def tool(self, *command):
        command = [str(word) for word in command]
        done = subprocess.run(command, cwd=self.scratch, env=self.environment, text=True,
                              capture_output=True, stdin=subprocess.DEVNULL)
        if done.returncode != 0:
            raise CannotMeasure(f"{shlex.join(command)} ended with status {done.returncode}:\n"
                                + done.stdout + done.stderr)
        return done.stdout

    def install(self):
        prefix = self.scratch / "prefix"
        self.tool("cmake", "-S", HERE.parent.parent, "-B", "build",
                  f"-DCMAKE_INSTALL_PREFIX={prefix}")
        self.tool("cmake", "--build", "build", "--parallel", os.cpu_count())
        self.tool("cmake", "--install", "build")
        return prefix

    def build(self, source, output, *arguments):
        """Runs the compiler of `source`, unless `output` is there already."""
        path = self.scratch / output
        if not path.exists():
            self.tool(COMPILERS[Path(source).suffix], "-O2", "-g", "-pthread", "-o", path,
                      *arguments)
        return path

    def program(self, source, hooks=None, flags=()):
        """Builds programs/`source`. Its calls go to `hooks`: "furrow", the C library's empty ones
        ("libc"), or those in programs/`hooks`_hooks.c. With None it is not instrumented."""
        stem = Path(source).stem
        instrument = ["-finstrument-functions"] if hooks else []
        code = self.build(source, f"{stem}{'-instrumented' if hooks else ''}.o", "-c", *instrument,
                          *self.furrow_cflags, *flags, HERE / "programs" / source)
        return self.build(source, f"{stem}-{hooks or 'plain'}", code, *self.libraries(hooks), "-lm")

    def libraries(self, hooks):
        if hooks in (None, "libc"):
            return []
        if hooks == "furrow":
            return self.furrow_libs
        source = HERE / "programs" / f"{hooks}_hooks.c"
        return [self.build(source, f"lib{hooks}.so", "-shared", "-fPIC", source)]

    def under_furrow(self, command, calls):
        return Contender(command, functools.partial(check_furrow, calls))

    def contenders(self, source, arguments, names, flags=()):
        """One program and its arguments as "plain", "floor", "furrow" or "uftrace"."""
        def command(hooks):
            return [self.program(source, hooks, flags), *arguments]

        calls = round(self.run(Contender(command("counting")))["calls"])
        uftrace = ["uftrace", "record", "--no-libcall", "--no-event", "-d", self.result]
        makers = {
            "plain": lambda: Contender(command(None)),
            "floor": lambda: Contender(command("clock")),
            "furrow": lambda: self.under_furrow(command("furrow"), calls),
            "uftrace": lambda: Contender(uftrace + command("libc"),
                                         functools.partial(check_uftrace, calls)),
        }
        return {name: makers[name]() for name in names}, calls

    def figures(self, command):
        """The "name value" lines that the command prints, and its whole time as "wall_ms"."""
        start = time.perf_counter()
        output = self.tool(*command)
        figures = {"wall_ms": (time.perf_counter() - start) * 1e3}
        figures.update((words[0], float(words[1])) for words in map(str.split, output.splitlines()))
        return figures

    def silenced(self, command):
        """The same command, which prints only "cpu_ms" and "largest_kib"."""
        return [self.program("peak.c"), "/bin/sh", "-c", 'exec "$@" >/dev/null', "sh", *command]

    def cost(self, command):
        return self.figures(self.silenced(command))

    def run(self, contender):
        os.sync()
        figures = self.figures(contender.command)
        if contender.check:
            contender.check(self.result)
        shutil.rmtree(self.result, ignore_errors=True)
        return figures

    def race(self, contenders):
        """For each contender, the median of each figure. They take turns, so that a slow spell
        of the machine hits all alike."""
        samples = {name: [] for name in contenders}
        for _ in range(self.runs):
            for name, contender in contenders.items():
                samples[name].append(self.run(contender))
        return {name: {key: statistics.median(run[key] for run in runs) for key in runs[0]}
                for name, runs in samples.items()}
