"""Programs of very many functions. Compiling them all would take minutes, so one unit is compiled,
and copies of it get other names by a change of its bytes, which renames it in its debug
information too."""
from harness import COMPILERS, HERE

FIRST = "unit0000"
LANGUAGES = {"C": ".c", "C++": ".cpp", "Fortran": ".f90"}
INTERFACES = ["linked", "wrapped", "preloaded"]


def c_unit(functions):
    head = "__attribute__((noinline)) static void"
    return [*(f'{head} {FIRST}_step_{i}(void) {{ __asm__ volatile(""); }}' for i in functions),
            f"void {FIRST}_run(void) {{",
            *(f"{FIRST}_step_{i}();" for i in functions), "}"]


def cpp_unit(functions):
    return ["#include <map>", "#include <string>", "#include <vector>",
            f"namespace {FIRST} {{ template <int N, class T> struct Solver {{",
            '__attribute__((noinline)) static void step(const T *) { __asm__ volatile(""); } }; }',
            "using Fields = std::map<std::string, std::vector<double>>;",
            f'extern "C" void {FIRST}_run() {{',
            *(f"{FIRST}::Solver<{i}, Fields>::step(nullptr);" for i in functions), "}"]


def fortran_unit(functions):
    return [f"module {FIRST}", "integer, volatile :: steps", "contains",
            *(f"subroutine step_{i}()\nsteps = {i}\nend subroutine" for i in functions),
            f"subroutine {FIRST}_run() bind(c)", *(f"call step_{i}()" for i in functions),
            "end subroutine", "end module"]


WRITERS = {".c": c_unit, ".cpp": cpp_unit, ".f90": fortran_unit}


def unit_name(number):
    return f"unit{number:04}"


def write_unit(bench, suffix, functions):
    source = bench.scratch / (FIRST + suffix)
    source.write_text("\n".join(WRITERS[suffix](range(functions))) + "\n")
    return source


def copy_unit(original, count, suffix):
    content = original.read_bytes()
    copies = [original.with_name(unit_name(number) + suffix) for number in range(count)]
    for number, copy in enumerate(copies):
        copy.write_bytes(content.replace(FIRST.encode(), unit_name(number).encode()))
    return copies


class Toolchain:
    """Builds and starts programs for one of the INTERFACES."""

    def __init__(self, bench, interface):
        self.bench, self.interface = bench, interface
        furrow = bench.prefix / "bin/furrow"
        self.wrapper = [furrow, "wrap"] if interface == "wrapped" else []
        self.launcher = [furrow, "run", "--"] if interface == "preloaded" else []
        self.flags = [] if self.wrapper else ["-finstrument-functions", *bench.furrow_cflags]
        self.libraries = bench.furrow_libs if interface == "linked" else []

    def run_compiler(self, suffix, output, *arguments):
        path = self.bench.scratch / output
        self.bench.tool(*self.wrapper, COMPILERS[suffix], "-O1", "-fno-inline", "-g", "-pthread",
                        *self.flags, "-o", path, *arguments)
        return path

    def compile(self, source, *flags):
        return self.run_compiler(source.suffix, f"{source.name}-{self.interface}.o", "-c", source,
                                 *flags)

    def link(self, suffix, output, *inputs):
        """The command that starts the program."""
        return [*self.launcher, self.run_compiler(suffix, output, *inputs, *self.libraries)]

    def shapes(self, output="shapes", suffix=".c", inputs=()):
        return self.link(suffix, output, self.compile(HERE / "programs/shapes.c"), *inputs)

    def programs(self, suffix, functions, counts):
        """For each count, shapes.c with that many units of that many functions."""
        unit = self.compile(write_unit(self.bench, suffix, functions))
        return {count: self.shapes(f"units-{count}", suffix,
                                   [self.caller(count), *copy_unit(unit, count, ".o")])
                for count in counts}

    def caller(self, count):
        source = self.bench.scratch / "caller.c"
        entries = [f"{unit_name(number)}_run" for number in range(count)]
        source.write_text("\n".join([*(f"void {entry}(void);" for entry in entries),
                                     f"static void *const units[] = {{{', '.join(entries)}}};",
                                     "void *unit_numbered(long n) { return units[n]; }\n"]))
        return self.compile(source, "-fPIC")
