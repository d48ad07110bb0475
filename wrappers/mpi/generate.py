"""Writes the entry points for one MPI: each function that its header declares, under each name
that its libraries export.

The busiest go into a file of their own, which includes the sources of their meanings. There the
compiler fits each to its function and binding, which takes a third off its cost.

usage: generate.py OTHERS.c BUSIEST.c MPICC NM LIBRARY...
"""
import re
import subprocess
import sys
from pathlib import Path
from typing import Iterator, NamedTuple

from meanings import family_of, places_of

# Functions that C has as macros, or not at all.
FORTRAN_ONLY = """
MPI_Aint MPI_Aint_add(MPI_Aint base, MPI_Aint disp);
MPI_Aint MPI_Aint_diff(MPI_Aint addr1, MPI_Aint addr2);
int MPI_F_sync_reg(void *buf);
"""
PROTOTYPE = re.compile(r"\b(\w+)\s+(MPIX?_\w+)\s*\(([^()]*)\)")
FEW_WORDS, MANY_WORDS = 8, 16
BUSIEST = {"MPI_Send", "MPI_Recv", "MPI_Sendrecv", "MPI_Isend", "MPI_Irecv", "MPI_Wait",
           "MPI_Waitall"}
THEIR_SOURCES = ["arguments.c", "completion.c", "map.c", "point_to_point.c", "requests.c"]


class Function(NamedTuple):
    name: str
    result: str
    parameters: list[str]  # as declared

    @property
    def names(self) -> list[str]:
        return [re.findall(r"\w+", each.split("[")[0])[-1] for each in self.parameters]

    @property
    def has_large_counts(self) -> bool:
        return any(re.search(r"MPI_Count\b.*count", each) for each in self.parameters)


class Entry(NamedTuple):
    symbols: list[str]  # the first and its aliases
    profiling_symbol: str
    binding: str


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


def declared_functions(compiler: str) -> list[Function]:
    header = output_of(compiler, "-E", "-P", "-x", "c", str(Path(__file__).parent / "interface.h"))
    header = re.sub(r"__attribute__\s*\(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\)", "", header)
    functions: dict[str, Function] = {}
    for result, name, listed in PROTOTYPE.findall(header + FORTRAN_ONLY):
        parameters = [each.strip() for each in listed.split(",")]
        functions.setdefault(name, Function(
            name, result, [each for each in parameters if each not in ("", "void", "...")]))
    return list(functions.values())


def exported_symbols(nm: str, libraries: list[str]) -> set[str]:
    lines = output_of(nm, "-D", "--defined-only", *libraries).splitlines()
    return {words[2].split("@")[0] for words in map(str.split, lines) if len(words) == 3}


def fortran_entries(function: Function, exported: set[str]) -> Iterator[Entry]:
    stem = function.name.lower()
    large = "_large" if stem.endswith("_c") else ""
    stem = stem.removesuffix("_c")
    for name in () if large else (stem, stem + "_cptr"):
        symbols = [each for each in (name + "_", name + "__", name, name.upper())
                   if each in exported]
        if symbols:
            yield Entry(symbols, ("p" if symbols[0].islower() else "P") + symbols[0], "FORTRAN")
    for ending, binding in ("_f08", "F08"), ("_f08ts", "DESCRIPTORS"):
        symbol = f"{stem}{ending}{large}_"
        if symbol not in exported and function.name.replace("MPIX_", "MPI_") not in exported:
            symbol = symbol.replace("mpix_", "mpi_")  # as MPICH names a few extensions here
        if symbol in exported:
            mpich_name = re.sub("^mpi", "pmpir", symbol)
            yield Entry([symbol], mpich_name if mpich_name in exported else "p" + symbol, binding)


def entries_of(function: Function, exported: set[str]) -> Iterator[Entry]:
    if function.name in exported:
        yield Entry([function.name], "P" + function.name, "C")
    yield from fortran_entries(function, exported)


def count_words(function: Function, entry: Entry) -> tuple[int, int]:
    """How many words to pass on, and the position of `ierror` if a meaning needs it."""
    if entry.binding == "C":
        return len(function.parameters), 0
    if function.name in ("MPI_Init", "MPI_Init_thread"):
        count = len(function.parameters) - len(["argc", "argv"]) + 1
        return count, count
    error_place = len(function.parameters) + 1
    lengths = sum(bool(re.search(r"\bchar\b", each)) for each in function.parameters)
    needs_error = family_of(function.name).meaning not in ("only_timed", "control")
    return error_place + lengths, error_place if needs_error else 0


def function_text(function: Function) -> str:
    family = family_of(function.name)
    places = "".join(f"[ARG_{argument}] = {place}, "
                     for argument, place in places_of(function.name, function.names).items())
    return (f"extern const struct meaning meaning_{family.meaning};\n"
            f"static const struct function about_{function.name} = {{\n"
            f'    "{function.name}", &meaning_{family.meaning}, {family.variant}, '
            f"ROLE_MPI_{family.role}, {function.has_large_counts:d}, "
            f"{function.result == 'double':d}, {{{places or 0}}}}};\n")


def entry_text(function: Function, entry: Entry) -> str:
    count, error_place = count_words(function, entry)
    if count > MANY_WORDS:
        raise LookupError(f"{function.name} has more than {MANY_WORDS} arguments")
    words = [f"w{i}" for i in range(count)]
    result = "double" if function.result == "double" else "word"
    parameters = ", ".join("word " + each for each in words) or "void"
    symbol = entry.symbols[0]
    aliases = "".join(f'EXPORTED({result} wrap_{alias}({parameters}), "{alias}") '
                      f'__attribute__((alias("{symbol}")));\n' for alias in entry.symbols[1:])
    is_busy = function.name in BUSIEST
    meaning = family_of(function.name).meaning
    intercept = f"intercept_inline(&entry, &meaning_{meaning}" if is_busy else "intercept(&entry"
    shortcut = ("    if (is_known_own_call(&state, __builtin_return_address(0)))\n"
                f"        return ((word (*)({parameters}))state.real)({', '.join(words)});\n")
    return (f'EXPORTED({result} wrap_{symbol}({parameters}), "{symbol}");\n'
            f"{'__attribute__((flatten)) ' * is_busy}{result} wrap_{symbol}({parameters})\n{{\n"
            "    static struct entry_state state;\n"
            f'    static const struct entry entry = {{&about_{function.name}, &state, "{symbol}", '
            f'"{entry.profiling_symbol}", BINDING_{entry.binding}, {count}, {error_place}}};\n'
            f"{shortcut * (is_busy and entry.binding == 'C')}"
            f"    word words[{FEW_WORDS if count <= FEW_WORDS else MANY_WORDS}] = "
            f"{{{', '.join(words) or 0}}};\n"
            f"    return as_{result}({intercept}, words, __builtin_return_address(0)));\n"
            f"}}\n{aliases}")


def main(others_path: str, busiest_path: str, compiler: str, nm: str, *libraries: str) -> None:
    exported = exported_symbols(nm, list(libraries))
    head = '/* Written by generate.py. */\n#include "entry.h"\n'
    others, busiest = [head], [head, *(f'#include "{source}"' for source in THEIR_SOURCES)]
    for function in declared_functions(compiler):
        entries = [entry_text(function, entry) for entry in entries_of(function, exported)]
        if entries:
            parts = busiest if function.name in BUSIEST else others
            parts += [function_text(function), *entries]
    Path(others_path).write_text("\n".join(others))
    Path(busiest_path).write_text("\n".join(busiest))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (LookupError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"furrow: cannot generate the MPI wrappers: {error}")
