"""Builds and runs programs against an installed Furrow, as a user would."""
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
PROGRAMS = TESTS / "programs"
TIMEOUT = 120
# otf2-print opens every location at once, and a user's usual limit is 1,024 files.
WITH_MANY_FILES = ["sh", "-c", 'ulimit -n "$(ulimit -Hn)" && exec "$@"', "sh"]
CALL_EVENT = re.compile(r'^(ENTER|LEAVE) +(\d+) +\d+ +Region: "(.*)" <', re.MULTILINE)
CXX = {"gcc": "g++", "clang": "clang++"}
FAMILIES = ["gcc", "clang"]
EVERY_MODE = [*FAMILIES, "wrap-gcc", "wrap-clang"]


def seen_by(cc, tree):
    """The tree as this mode records it: after inlining, functions named inlined* are gone."""
    if cc in FAMILIES:
        return tree
    seen = Counter()
    for path, calls in tree.items():
        *callers, name = path.split(";")
        if not name.startswith("inlined"):
            seen[";".join([*(c for c in callers if not c.startswith("inlined")), name])] += calls
    return seen


def write_script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def module_system():
    """The script that gives bash its `module` command."""
    scripts = ["/usr/share/modules/init/bash", "/usr/share/lmod/lmod/init/bash"]
    return next(filter(os.path.exists, scripts), None) or pytest.skip(
        "needs environment-modules or lmod")


class Result:
    """A result directory, with the `status`, `stdout` and `stderr` of the run that made it."""

    def __init__(self, directory, status=None, stdout="", stderr=""):
        self.directory = Path(directory)
        self.status, self.stdout, self.stderr = status, stdout, stderr

    @property
    def profile(self):
        return json.loads((self.directory / "profile.json").read_text())

    @property
    def process(self):
        return self.profile["processes"][0]

    @property
    def notes(self):
        return "\n".join(note for each in self.profile["processes"] for note in each["notes"])

    @property
    def report(self):
        return (self.directory / "report.txt").read_text()

    def threads(self):
        """For each thread: its process, itself, and the path "main;f;g" of each of its nodes."""
        profile = self.profile
        for process in profile["processes"]:
            for thread in process["threads"]:
                paths = []
                for parent, region in zip(thread["paths"]["parent"], thread["paths"]["region"]):
                    name = profile["regions"][region]["name"]
                    paths.append(name if parent < 0 else f"{paths[parent]};{name}")
                yield process, thread, paths

    def tree(self, column="calls", process=None, thread=None):
        """{"main;f;g": calls}, summed over the threads and processes with these numbers."""
        sums = Counter()
        for its_process, its_thread, paths in self.threads():
            if process in (None, its_process["number"]) and thread in (None, its_thread["number"]):
                for path, value in zip(paths, its_thread["paths"][column]):
                    sums[path] += value
        return dict(sums)

    def calls(self):
        """{"f": calls}, over all paths."""
        profile, sums = self.profile, Counter()
        for process in profile["processes"]:
            for thread in process["threads"]:
                for region, calls in zip(thread["paths"]["region"], thread["paths"]["calls"]):
                    sums[profile["regions"][region]["name"]] += calls
        return dict(sums)

    def last_stacks(self):
        return [paths[thread["last_path"]] if thread["last_path"] >= 0 else ""
                for _, thread, paths in self.threads()]

    def trace_bytes(self):
        files = [*self.directory.glob("traces.*"), *self.directory.glob("traces/*")]
        return sum(file.stat().st_size for file in files)

    def judge(self, *options):
        """The independent checker's summary of a small trace, in which it must find no fault."""
        anchor = self.directory / "traces.otf2"
        printed = subprocess.run(["otf2-print", "-Werror", "--silent", anchor],
                                 capture_output=True, text=True, timeout=TIMEOUT)
        assert printed.returncode == 0, printed.stderr
        judged = subprocess.run([TESTS / "check_otf2.py", *options, anchor],
                                capture_output=True, text=True, timeout=TIMEOUT)
        assert judged.stdout, judged.stderr
        summary = json.loads(judged.stdout)
        assert summary["faults"] == []
        return summary

    def replay(self):
        """{"main;f;g": calls} by otf2-print, for a trace that is too large for the judge."""
        printed = subprocess.run([*WITH_MANY_FILES, "otf2-print", "-Werror",
                                  self.directory / "traces.otf2"],
                                 capture_output=True, text=True, timeout=TIMEOUT)
        assert printed.returncode == 0 and "INVALID" not in printed.stdout, printed.stderr
        stacks, sums = defaultdict(list), Counter()
        for kind, location, name in CALL_EVENT.findall(printed.stdout):
            stack = stacks[location]
            if kind == "ENTER":
                stack.append((name, f"{stack[-1][1]};{name}" if stack else name))
                sums[stack[-1][1]] += 1
            else:
                assert stack.pop()[0] == name
        assert not any(stacks.values())
        return dict(sums)

    def check(self, tree):
        """Both the profile and a faultless trace have exactly this call tree."""
        assert self.tree() == tree
        assert self.judge()["paths"] == tree


class Lab:
    programs = PROGRAMS
    result = Result

    def __init__(self, prefix, cache, directory):
        self.prefix, self.cache, self.directory = prefix, cache, directory
        self.runs, self.started = 0, []
        self.env = {name: value for name, value in os.environ.items()
                    if not name.startswith("FURROW_")}
        self.env["PATH"] = f"{prefix}/bin:{self.env['PATH']}"
        # nvcc refuses a compiler that is newer than its toolkit, so it gets the system's.
        self.env.setdefault("NVCC_CCBIN", "/usr/bin/g++")
        self.env["PKG_CONFIG_PATH"] = str(next(prefix.rglob("furrow.pc")).parent)

    def close(self):
        for process in self.started:
            process.kill()
            process.wait()
        # Traces are large, and pytest keeps its directories.
        for events in self.directory.rglob("traces"):
            shutil.rmtree(events, ignore_errors=True)

    def run(self, *command, env=None, **options):
        options = {"cwd": self.directory, "timeout": TIMEOUT, **options}
        return subprocess.run([str(word) for word in command], env={**self.env, **(env or {})},
                              capture_output=True, text=True, errors="replace", **options)

    def output_of(self, *command, **options):
        """All that a command prints, which must succeed."""
        done = self.run(*command, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    def furrow(self, *arguments, status=0, **options):
        done = self.run("furrow", *arguments, **options)
        assert done.returncode == status, done.stderr
        return done

    def pkg_config(self, *arguments):
        return shlex.split(self.run("pkg-config", *arguments, check=True).stdout)

    @staticmethod
    def slurm(rank, ranks):
        """What srun puts into the environment of a rank."""
        return {"SLURM_JOB_ID": "4711", "SLURM_STEP_ID": "0", "SLURM_PROCID": str(rank),
                "SLURM_STEP_NUM_TASKS": str(ranks)}

    def static_library(self):
        """What to link with in place of the shared library."""
        archive = next(self.prefix.rglob("libfurrow.a"))
        return [archive, f"-Wl,-rpath,{archive.parent}"]

    def build(self, source, cc="gcc", flags=(), instrument=True, libs=None):
        """Compiles a file under test/programs, or any absolute path, once for each set of options.

        `cc` names the family; the file's ending picks the C, C++ or Fortran compiler.
        With "wrap-" before it, `furrow wrap` instruments, and only always_inline is inlined.
        `libs` replaces what pkg-config gives for linking.
        """
        source = PROGRAMS / source
        wraps, cc = instrument and cc.startswith("wrap-"), cc.removeprefix("wrap-")
        compiler = {".cpp": CXX.get(cc, cc), ".f90": "gfortran"}.get(source.suffix.lower(), cc)
        common = ["-O2", "-g", "-pthread", "-D_GNU_SOURCE", f"-I{PROGRAMS}", source, *flags]
        if wraps and libs is None:
            command = ["furrow", "wrap", compiler, "-fno-inline", "-DAFTER_INLINING", *common]
        else:
            hooks = ["-finstrument-functions"] if instrument else []
            if wraps:
                hooks = [*self.furrow("wrap", "--flags", compiler).stdout.split(), "-fno-inline",
                         "-Wl,-z,now"]
            command = [compiler, *hooks, *self.pkg_config("--cflags", "furrow"), *common,
                       *(self.pkg_config("--libs", "furrow") if libs is None else libs)]
        folder = self.cache / hashlib.sha1(repr(command).encode() + source.read_bytes()).hexdigest()
        program = folder / source.stem
        if not program.exists():
            folder.mkdir(exist_ok=True)
            built = self.run(*command, "-o", program, cwd=folder)
            assert built.returncode == 0, built.stderr
        return program

    def settings(self, env, settings):
        """The directory for one more run, and its environment: trace="off" is FURROW_TRACE=off."""
        self.runs += 1
        settings = {"output": self.directory / f"result{self.runs}", **settings}
        variables = {f"FURROW_{key.upper()}": str(value) for key, value in settings.items()}
        return self.directory / settings["output"], {**variables, **(env or {})}

    def trace(self, *command, status=0, env=None, preexec_fn=None, **settings):
        """Runs a program to its end. `status` is negative for a signal; None allows any."""
        directory, env = self.settings(env, settings)
        done = self.run(*command, env=env, preexec_fn=preexec_fn)
        assert status in (None, done.returncode), (done.returncode, done.stderr)
        return Result(directory, done.returncode, done.stdout, done.stderr)

    def start(self, *command, env=None, **settings):
        """Starts a program with pipes. Returns it and the Result that it is going to have."""
        directory, env = self.settings(env, settings)
        process = subprocess.Popen([str(word) for word in command], env={**self.env, **env},
                                   cwd=self.directory, text=True, stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.started.append(process)
        return process, Result(directory)
