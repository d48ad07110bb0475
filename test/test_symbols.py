"""Each installed library exports exactly what docs/symbols.md lists."""
import platform
import re
from collections import defaultdict
from fnmatch import fnmatchcase

from lab import TESTS


def names_in(text):
    return re.findall(r"`([^`]+)`", text)


def documented():
    """{file: symbols}, both as patterns, from the tables. A heading or a row names the files."""
    listed = defaultdict(list)
    for line in (TESTS.parent / "docs/symbols.md").read_text().splitlines():
        if line.startswith("## "):
            files = names_in(line)
        elif line.startswith("| `") and ("x86-64" not in line or platform.machine() == "x86_64"):
            cells = [names_in(cell) for cell in line.split("|")[1:-2]]
            for file in files or cells[0]:
                listed[file] += cells[-1]
    return listed


def exports(lab, library):
    which = "--extern-only" if library.suffix == ".a" else "--dynamic"
    printed = lab.run("nm", "--defined-only", which, library, check=True).stdout
    return {name for kind, name in re.findall(r"^\w+ (\w) ([^@\n]+)", printed, re.MULTILINE)
            if kind != "A"}


def test_only_the_documented_symbols_are_exported(lab, prefix):
    libdir = next(prefix.rglob("libfurrow.so")).parent
    listed, faults = documented(), []
    for library in [*libdir.rglob("*.so"), *libdir.glob("*.a")]:
        file = str(library.relative_to(libdir))
        patterns = [pattern for files, symbols in listed.items() if fnmatchcase(file, files)
                    for pattern in symbols]
        found = exports(lab, library)
        faults += [f"{file} exports {name}" for name in sorted(found)
                   if not any(fnmatchcase(name, pattern) for pattern in patterns)]
        faults += [f"{file} lacks {pattern}" for pattern in patterns
                   if not any(fnmatchcase(name, pattern) for name in found)]
    assert not faults, "\n".join(faults)
