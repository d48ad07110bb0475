"""furrow wrap, by hand and under build systems."""
import platform
import re
import shlex
import shutil
from pathlib import Path

import pytest

from lab import PROGRAMS
from mpi_lab import FAMILIES, Mpi

SOURCES = PROGRAMS / "wrap"
TREE = {"main": 1, "main;twins": 1, "main;twins;twin_a": 1, "main;twins;twin_b": 1,
        "main;ends_in_a_call": 1, "main;ends_in_a_call;callee": 1}
LIBRARY_TREE = {"main": 1, "main;answer": 1, "main;answer;half": 2}

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64",
                                reason="elsewhere gcc instruments before inlining")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def wrap(lab, compiler, *arguments):
    """Compiles without a word of complaint."""
    done = lab.furrow("wrap", *compiler.split(), "-O2", "-g", *arguments)
    assert done.stdout + done.stderr == ""
    return lab.directory / "a.out"


def shown(lab, *command):
    return shlex.split(lab.furrow("wrap", "--show", *command).stdout)


def succeed(lab, *command, **options):
    done = lab.run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def write_script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("flags", [
    "-Wall -Werror", "-O3 -flto", "-fno-pie -no-pie", "-fcf-protection=full -fno-plt",
    "-fomit-frame-pointer -Wl,--as-needed,-z,lazy", "-fno-omit-frame-pointer -x c"])
def test_the_tree_is_that_of_the_optimised_code(lab, cc, flags):
    result = lab.trace(wrap(lab, cc, *flags.split(), SOURCES / "tree.c"))
    assert result.tree() == result.replay() == TREE
    assert sorted(path.name for path in lab.directory.iterdir()) == ["a.out", "result1"]


def test_compiling_and_linking_apart(lab, cc):
    (lab.directory / "empty.s").write_text('.section .note.GNU-stack, "", %progbits\n')
    (lab.directory / "flags").write_text(f"-Werror -flto -c '{SOURCES}/tree.c'")
    wrap(lab, cc, "@flags")
    lab.furrow("wrap", cc, "-Werror", "-c", "empty.s")
    lab.trace(wrap(lab, cc, "-Werror", "-flto", "tree.o", "empty.o")).check(TREE)


def test_without_optimisation_nothing_is_inlined(lab, cc):
    assert lab.trace(wrap(lab, cc, "-O0", SOURCES / "tree.c")).tree() == {
        **TREE, "main;ends_in_a_call;callee;inlined": 1}


def test_the_users_own_instrumentation_is_not_doubled(lab, cc):
    assert lab.trace(wrap(lab, cc, "-finstrument-functions", SOURCES / "tree.c")).tree() == {
        **TREE, "main;ends_in_a_call;callee;inlined": 1}


def test_a_shared_library(lab, cc):
    wrap(lab, cc, "-DLIBRARY", "-fPIC", "-shared", "-Wl,--no-undefined", SOURCES / "library.c",
         "-o", "libanswer.so")
    tree = lab.trace(wrap(lab, cc, SOURCES / "library.c", "./libanswer.so")).tree()
    assert tree == LIBRARY_TREE


def test_a_static_program(lab, cc):
    # It has no run path by which to find an installation that was moved.
    (lab.directory / "furrow").symlink_to(next(lab.prefix.rglob("furrow-helper")).parent)
    lab.furrow("wrap", cc, "-O2", "-static", SOURCES / "tree.c")
    assert lab.trace("./a.out").tree() == TREE


@pytest.mark.parametrize("flags", [[], ["-fno-pie", "-no-pie"]])
def test_resolvers_that_run_before_the_c_library(lab, cc, flags):
    result = lab.trace(wrap(lab, cc, *flags, SOURCES / "resolvers.c"))
    tree = {re.sub(r"cloned.*", "cloned", path): calls for path, calls in result.tree().items()}
    assert (tree, result.notes) == ({"main": 1, "main;chosen": 2, "main;cloned": 1}, "")


def test_openmp(lab, cc):
    result = lab.trace(wrap(lab, cc, "-fopenmp", SOURCES / "parallel.c"))
    (path, calls), = [item for item in result.tree().items() if item[0].endswith(";work")]
    assert calls == 10 and path.startswith("main;!$omp parallel @parallel.c:")
    assert result.judge()["calls"] == result.calls() and result.notes == ""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_fortran_with_contained_procedures(lab, level):
    result = lab.trace(wrap(lab, "gfortran", level, "-fno-inline", SOURCES / "nested.f90"))
    host = "main;nested;all;sums::host"
    result.check({"main": 1, "main;nested": 1, "main;nested;all": 1, host: 1, f"{host};add": 3,
                  f"{host};add;double": 6})
    assert (result.stdout, result.notes) == ("108\n", "")


@pytest.mark.parametrize("extension", ["sse2", "avx", "avx512f"])
def test_hooks_keep_every_register(lab, cc, extension):
    if extension not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"this processor lacks {extension}")
    program = wrap(lab, cc, f"-m{extension}", SOURCES / "registers.c")
    # First calls and full buffers take the slow path, as all calls do with the other clock. The
    # last run is long enough to mute.
    for rounds, settings in [(50000, {}), (500, {"cpu_clock": False}), (500, {"off": True}),
                             (500, {"exclude": "[!m]*"}), (2000000, {"trace": False})]:
        result = lab.trace(program, rounds, **settings)
        if not settings:
            assert set(result.calls().values()) <= {1, rounds, 2 * rounds}
            assert result.tree()["main;vectors"] == rounds


@needs("nvcc")
def test_nvcc_instruments_only_the_host(lab):
    wrap(lab, "nvcc", "-c", SOURCES / "kernel.cu", "--keep")
    ptx = next(lab.directory.glob("*.ptx")).read_text()
    assert "on_device" in ptx and not re.search("fentry|__return__|cyg_profile", ptx)
    result = lab.trace(wrap(lab, "nvcc", "kernel.o"))
    assert (result.stdout, result.tree()["main;on_host(bool)"]) == ("host\n", 1)


def test_clang_instruments_only_the_host(lab):
    command = shown(lab, "clang++", "-c", "kernel.cu")
    assert command[1:3] == ["-Xarch_host", "-finstrument-functions-after-inlining"]


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("compiler, source", [("mpicc", "ranks.c"), ("mpifort", "ranks.f90")])
def test_an_mpi_compiler_under_any_name(lab, family, compiler, source):
    mpi = Mpi(lab, family)
    write_script(lab.directory / "cc", f'exec {compiler}.{family} "$@"')
    calls = mpi.launch(2, wrap(lab, "./cc", "-Wl,--as-needed", SOURCES / source)).calls()
    assert (calls["main"], calls["MPI_Init"], calls["MPI_Barrier"]) == (2, 2, 2)


@pytest.mark.parametrize("family", FAMILIES)
def test_mpi_named_on_the_command_line(lab, family):
    mpi = Mpi(lab, family)
    flags = succeed(lab, f"mpicc.{family}", "-show").split()[1:]
    program = wrap(lab, "gcc", SOURCES / "ranks.c", *flags)
    assert mpi.launch(2, program).tree()["main;MPI_Barrier"] == 2


def test_an_mpi_without_wrappers_is_named(lab):
    succeed(lab, "gcc", "-shared", "-DLIBRARY", SOURCES / "library.c", "-o", "libmpi.so.99")
    (lab.directory / "libmpi.so").symlink_to("libmpi.so.99")
    done = lab.furrow("wrap", "gcc", SOURCES / "library.c", "-L.", "-lmpi")
    assert "MPI is not recorded: the program uses libmpi.so.99" in done.stderr


def test_names_mean_nothing_and_launchers_may_come_first(lab):
    write_script(lab.directory / "gcc", 'exec clang "$@"')
    for compiler in "./gcc", "env ./gcc", "env gcc":
        assert lab.trace(wrap(lab, compiler, SOURCES / "tree.c")).tree() == TREE


def test_a_gcc_without_return_hooks_leaves_out_system_headers(lab):
    write_script(lab.directory / "old", 'exec g++ -U__GNUC__ -D__GNUC__=8 "$@"')
    (lab.directory / "app.cpp").write_text(
        "#include <array>\nint own() { return 0; }\n"
        "int main() { return std::array<int, 1>{own()}[0]; }\n")
    assert lab.trace(wrap(lab, "./old", "app.cpp")).tree() == {"main": 1, "main;own()": 1}


@pytest.mark.parametrize("arguments", [
    "--version", "-v", "-dumpmachine", "-print-file-name=libc.so", "", "-E library.c",
    "-MM library.c", "-fsyntax-only library.c", "-x c-header library.c", "-c missing.c"])
def test_what_builds_no_code_is_passed_on(lab, cc, arguments):
    shutil.copy(SOURCES / "library.c", lab.directory)
    alone, wrapped = (lab.run(*start, cc, *arguments.split()) for start in ([], ["furrow", "wrap"]))
    assert (wrapped.returncode, wrapped.stdout, wrapped.stderr) == (
        alone.returncode, alone.stdout, alone.stderr)


def test_dependencies_find_the_header(lab):
    assert "furrow.h" in lab.furrow("wrap", "gcc", "-M", SOURCES / "tree.c").stdout


def test_failures(lab):
    lab.furrow("wrap", write_script(lab.directory / "cc", "exit 7"), "-c", "a.c", status=7)
    assert "cannot run no-such-cc" in lab.furrow("wrap", "no-such-cc", "a.c", status=2).stderr
    assert "needs a compiler" in lab.furrow("wrap", "-O2", "a.c", status=2).stderr
    done = lab.furrow("wrap", "--show", "gcc", "-m32", "a.o")
    assert done.stdout == "gcc -m32 a.o\n" and "32 bits" in done.stderr


@needs("autoconf")
def test_autoconf_and_make(lab):
    wrap(lab, "gcc", "-DLIBRARY", "-fPIC", "-c", SOURCES / "library.c")
    succeed(lab, "ar", "rc", "libanswer.a", "library.o")
    shutil.copy(SOURCES / "library.c", lab.directory / "app.c")
    (lab.directory / "Makefile.in").write_text("CC = @CC@\nLDLIBS = -L. @LIBS@\napp: app.o\n")
    (lab.directory / "configure.ac").write_text(
        "AC_INIT([app], [1])\nAC_PROG_CC\nAC_CHECK_LIB([answer], [answer], [], [exit 1])\n"
        "AC_CHECK_FUNC([furrow_absent], [exit 1])\n"
        "AC_RUN_IFELSE([AC_LANG_PROGRAM([int answer(void);], [return answer() != 42;])],"
        " [], [exit 1], [exit 1])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n")
    succeed(lab, "autoconf")
    printed = succeed(lab, "./configure", "CC=furrow wrap gcc", "LDFLAGS=-L.")
    assert "furrow: " not in printed + (lab.directory / "config.log").read_text()
    assert not list(lab.directory.glob("furrow-*"))
    succeed(lab, "make")
    lab.trace("./app").check(LIBRARY_TREE)


@pytest.mark.parametrize("way", ["function", "compiler"])
def test_cmake(lab, cc, way):
    lines = ["cmake_minimum_required(VERSION 4.4)", "project(app C)",
             f"add_executable(app {SOURCES}/tree.c)",
             "set_property(TARGET app PROPERTY INTERPROCEDURAL_OPTIMIZATION ON)"]
    if way == "function":
        lines += ["find_package(Furrow REQUIRED)", "furrow_instrument(app)"]
    (lab.directory / "CMakeLists.txt").write_text("\n".join(lines))
    succeed(lab, "cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={lab.prefix}",
            "-DCMAKE_BUILD_TYPE=Release",
            env={"CC": cc if way == "function" else f"furrow wrap {cc}"})
    succeed(lab, "cmake", "--build", "build")
    assert lab.trace("build/app").tree() == TREE
