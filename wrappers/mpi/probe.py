"""Asks an MPI's compiler wrappers what they use, and prints it as a CMake list: the family, a
title, the number of the library's interface, the directory of mpi.h, and the libraries.

usage: probe.py MPICC [MPIFORT]
"""
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCES = {
    "probe.c": "#include <mpi.h>\nint main(void) { return MPI_Init(0, 0); }\n",
    "probe.f90": "call mpi_init(i)\nend\n",
}


def output_of(directory: str, *command: str) -> str:
    return subprocess.run(command, cwd=directory, check=True, text=True, capture_output=True).stdout


def libraries_of(directory: str, compiler: str, source: str) -> list[str]:
    output_of(directory, compiler, "-Wl,--no-as-needed", source, "-o", "probe")
    return re.findall(r"^\s*libmpi\S* => (/.*) \(", output_of(directory, "ldd", "probe"), re.M)


def identify(macros: dict[str, str]) -> list[str]:
    if "OPEN_MPI" in macros:
        version = ".".join(macros[f"OMPI_{part}_VERSION"] for part in ("MAJOR", "MINOR", "RELEASE"))
        return ["openmpi", "Open MPI " + version]
    if "MPICH_VERSION" in macros:
        return ["mpich", "MPICH " + macros["MPICH_VERSION"].strip('"')]
    return ["other", f"MPI {macros['MPI_VERSION']}.{macros['MPI_SUBVERSION']}"]


def probe(directory: str, mpicc: str, mpifort: str = "") -> list[str]:
    for name, text in SOURCES.items():
        Path(directory, name).write_text(text)
    expanded = output_of(directory, mpicc, "-E", "-dD", "probe.c")
    header = Path(re.findall(r'^# \d+ "(.*/mpi\.h)"', expanded, re.M)[0])
    libraries = libraries_of(directory, mpicc, "probe.c")
    numbers = re.findall(r"\.so\.(\d+)", Path(libraries[0]).name)
    try:
        libraries += libraries_of(directory, mpifort, "probe.f90") if mpifort else []
    except (OSError, subprocess.CalledProcessError):
        print(f"furrow: {mpifort} does not work, so Fortran's MPI is left out", file=sys.stderr)
    return [*identify(dict(re.findall(r"^#define (\w+) (.*)", expanded, re.M))),
            numbers[0] if numbers else "0", str(header.parent), *dict.fromkeys(libraries)]


if __name__ == "__main__":
    try:
        with tempfile.TemporaryDirectory() as scratch:
            print(";".join(probe(scratch, *sys.argv[1:])), end="")
    except (OSError, LookupError, subprocess.CalledProcessError):
        sys.exit(f"furrow: {sys.argv[1]} cannot link a program with a shared MPI library")
