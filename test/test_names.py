"""Functions get their names, files and lines, however they were built, linked and loaded."""
import re
import shutil
import signal
from pathlib import Path

import pytest

from lab import PROGRAMS

SOURCES = (PROGRAMS / "names").resolve()
TWINS_TREE = {"main": 1, "main;step": 1, "main;other": 1, "main;other;step": 2}
NO_PIE = ["-fno-pie", "-no-pie"]

needs_gfortran = pytest.mark.skipif(not shutil.which("gfortran"), reason="gfortran is missing")


def place(file, text):
    """The one line of a source file that holds this text."""
    lines = (SOURCES / file).read_text().splitlines()
    [number] = [number for number, line in enumerate(lines, 1) if text in line]
    return SOURCES / file, number


def places(result):
    return {(region["name"], Path(region["file"]), region["line"])
            for region in result.profile["regions"]}


TWINS_PLACES = {
    ("main", *place("twins.c", "int main(")),
    ("step", *place("twins.c", "void step(")),
    ("step", *place("other_twin.c", "void step(")),
    ("other", *place("other_twin.c", "void other(")),
}


def build_twins(lab, cc, *flags):
    """A copy of the program that the test may change."""
    built = lab.build("names/twins.c", cc, [SOURCES / "other_twin.c", *flags])
    return Path(shutil.copy(built, lab.directory))


def build_plugin(lab, cc, name):
    built = lab.build("names/plugin.c", cc, ["-shared", "-fPIC", f"-DWORK={name}"], libs=[])
    return Path(shutil.copy(built, lab.directory / f"lib{name}.so"))


def split_debug_file(lab, program):
    debug_file = program.with_suffix(".debug")
    lab.run("objcopy", "--only-keep-debug", "--compress-debug-sections", program, debug_file,
            check=True)
    lab.run("objcopy", "--strip-all", f"--add-gnu-debuglink={debug_file}", program, check=True)
    return debug_file


def offset_names(lab, program, *functions):
    """What these functions of an unstripped program are called once it has no symbols."""
    symbols = re.findall(r"^(\w+) [tT] (\S+)$", lab.run("nm", program, check=True).stdout, re.M)
    return {f"{program.name}+{int(address, 16):#x}" for address, name in symbols
            if name in functions}


@pytest.mark.parametrize("flags", [
    ["-fPIE", "-pie"], NO_PIE, ["-gdwarf-4"], ["-gz"], ["-gsplit-dwarf"],
    ["-ffunction-sections", "-Wl,--gc-sections"],
], ids=" ".join)
def test_static_functions_with_one_name_stay_distinct(lab, cc, flags):
    result = lab.trace(build_twins(lab, cc, *flags))
    result.check(TWINS_TREE)
    assert places(result) == TWINS_PLACES
    assert result.notes == ""


def test_statics_renamed_at_link_time_stay_distinct(lab):
    program = build_twins(lab, "gcc", "-flto", "-flto-partition=max")
    assert "step.lto_priv" in lab.run("nm", program).stdout
    result = lab.trace(program)
    result.check(TWINS_TREE)
    assert places(result) == TWINS_PLACES


def test_names_need_no_debug_information(lab, cc):
    result = lab.trace(build_twins(lab, cc, "-g0"))
    result.check(TWINS_TREE)
    assert [(region["file"], region["line"]) for region in result.profile["regions"]] \
        == [("", 0)] * 4


@pytest.mark.parametrize("dwarf", ["-gdwarf-4", "-gdwarf-5"])
def test_relative_source_paths_become_absolute(lab, cc, dwarf):
    program = lab.directory / "twins"
    lab.run(cc, dwarf, "-finstrument-functions", "twins.c", "../names/other_twin.c", "-o", program,
            *lab.pkg_config("--libs", "furrow"), cwd=SOURCES, check=True)
    assert places(lab.trace(program)) == TWINS_PLACES


def test_cxx_overloads_templates_and_inline_functions(lab, cc):
    expected = {
        ("geometry::Square::Square(int)", *place("shapes.hpp", "Square(int")),
        ("geometry::Square::area() const", *place("shapes.cpp", "::area()")),
        ("int geometry::twice<int>(int)", *place("shapes.hpp", "twice(")),
        ("(anonymous namespace)::scale(int)", *place("shapes.cpp", "scale(int")),
        ("(anonymous namespace)::scale(double)", *place("shapes.cpp", "scale(double")),
    }
    result = lab.trace(lab.build("names/shapes.cpp", cc))
    result.check({"main": 1, **{f"main;{name}": 1 for name, _, _ in expected}})
    assert places(result) == expected | {("main", *place("shapes.cpp", "main("))}
    mangled = {region["name"]: region["mangled"] for region in result.profile["regions"]}
    assert mangled["geometry::Square::area() const"] == "_ZNK8geometry6Square4areaEv"


def test_clones_count_as_their_function(lab, cc):
    result = lab.trace(lab.build("names/clones.c", cc, ["-g0"]))
    result.check({"main": 1, "main;solve": 2, "main;scale": 2})
    assert len(result.profile["regions"]) == 3


def test_the_clone_of_a_static_function_is_not_its_global_namesake(lab, cc):
    # The debug information of clones.c says that solve.part.0 comes from a static function.
    result = lab.trace(lab.build("names/clones.c", cc))
    assert {entry[1:] for entry in places(result) if entry[0] == "solve"} == {
        place("clones.c", "void solve("),
        place("clones.c", "the definition"),
    }


@needs_gfortran
def test_fortran_names_and_places(lab):
    result = lab.trace(lab.build("names/heat.f90", flags=[SOURCES / "underscore.c"]))
    called = ["heat::step", "heat::step;inner", "heat::relax", "heat::relax;heat::sweep", "legacy",
              "legacy;inner", "in_c_"]
    result.check({"main": 1, "main;simulate": 1, **{f"main;simulate;{path}": 1 for path in called}})
    assert places(result) >= {
        ("simulate", *place("heat.f90", "program simulate")),
        ("heat::step", *place("heat.f90", "subroutine step")),
        ("heat::relax", *place("heat.f90", "the definition")),
        ("inner", *place("heat.f90", "of step")),
        ("inner", *place("heat.f90", "of legacy")),
    }


@needs_gfortran
@pytest.mark.parametrize("other_source, externals", [
    ("underscore.f90", {"legacy", "in_c"}),
    ("underscore.c", {"legacy_", "in_c_"}),
])
def test_without_debug_information_only_pure_fortran_loses_underscores(lab, other_source,
                                                                       externals):
    result = lab.trace(lab.build("names/heat.f90", flags=["-g0", SOURCES / other_source]))
    assert set(result.calls()) == {"main", "MAIN__", "heat::step", "heat::relax", "heat::sweep",
                                   "inner", *externals}


@pytest.mark.parametrize("flags", [[], NO_PIE], ids=["pie", "no-pie"])
def test_a_library_function_whose_address_the_program_takes(lab, cc, flags):
    library = build_plugin(lab, cc, "work")
    result = lab.trace(lab.build("names/takes_address.c", cc, [*flags, library]))
    result.check({"main": 1, "main;enter": 1, "main;enter;work": 1})
    assert ("work", *place("plugin.c", "void WORK(")) in places(result)


def test_a_library_loaded_by_relative_path_before_a_change_of_directory(lab, cc):
    library = build_plugin(lab, cc, "work")
    result = lab.trace(lab.build("names/loader.c", cc, ["-ldl"]), "./libwork.so", "cd", "call")
    result.check({"main": 1, "main;enter": 1, "main;enter;work": 1})
    assert {region["module"] for region in result.profile["regions"] if region["name"] != "main"} \
        == {str(library.resolve())}


def test_another_library_at_the_address_of_a_closed_one(lab, cc):
    first, second = build_plugin(lab, cc, "one"), build_plugin(lab, cc, "two")
    steps = [word for library in (first, second, first, second, second)
             for word in (library, "call", "close")]
    result = lab.trace(lab.build("names/loader.c", cc, ["-ldl"]), *steps)
    addresses = result.stdout.split()
    assert addresses[-3] == addresses[-2], "the loader did not use the address again"
    result.check({"main": 1, "main;enter": 5, "main;enter;one": 2, "main;enter;two": 3})
    assert len(result.profile["regions"]) == 5


def test_closing_one_of_many_libraries_leaves_the_others_known(lab):
    kept, first, second = (build_plugin(lab, "gcc", work) for work in ("kept", "one", "two"))
    copies = [shutil.copy(kept, f"{kept}.{number}") for number in range(40)]
    steps = [*(word for copy in copies for word in (copy, "call")),
             *(word for library in (first, second) * 3 for word in (library, "call", "close")),
             copies[0], "call", "close", copies[0], "call"]
    result = lab.trace(lab.build("names/loader.c", flags=["-ldl"]), *steps)
    assert result.calls() == {"main": 1, "enter": 48, "kept": 42, "one": 3, "two": 3}
    assert len({region["module"] for region in result.profile["regions"]}) == 43


def test_a_stripped_program_shows_offsets_and_exported_names(lab, cc):
    program = build_twins(lab, cc, "-rdynamic")
    expected = {"main", "other"} | offset_names(lab, program, "step")
    lab.run("strip", program, check=True)
    result = lab.trace(program)
    assert set(result.calls()) == expected
    assert "stripped" in result.notes
    result.judge()


@pytest.mark.parametrize("build_id, directory", [("sha1", "."), ("none", ".debug")])
def test_a_stripped_program_is_named_from_its_debug_file(lab, cc, build_id, directory):
    program = build_twins(lab, cc, f"-Wl,--build-id={build_id}")
    debug_file = split_debug_file(lab, program)
    (lab.directory / directory).mkdir(exist_ok=True)
    debug_file.rename(lab.directory / directory / debug_file.name)
    result = lab.trace(program)
    result.check(TWINS_TREE)
    assert places(result) == TWINS_PLACES


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_the_debug_file_of_another_build_is_ignored(lab, cc, build_id):
    link = f"-Wl,--build-id={build_id}"
    stale = split_debug_file(lab, build_twins(lab, cc, link, "-Dstep=stale")).read_bytes()
    program = build_twins(lab, cc, link)
    expected = offset_names(lab, program, "main", "other", "step")
    split_debug_file(lab, program).write_bytes(stale)
    assert set(lab.trace(program).calls()) == expected


@pytest.mark.parametrize("change, cause", [("rebuilt", "build id"), ("deleted", "No such file")])
def test_a_program_that_changed_before_recovery_is_noticed(lab, cc, change, cause):
    program = build_twins(lab, cc, "-Wl,--build-id")
    expected = offset_names(lab, program, "main", "other", "step")
    result = lab.trace(program, "kill", status=-signal.SIGKILL)
    program.unlink()
    if change == "rebuilt":
        build_twins(lab, cc, "-Wl,--build-id", "-Dstep=stale")
    lab.furrow("recover", result.directory)
    assert set(result.calls()) == expected
    assert str(program) in result.notes and cause in result.notes
    result.judge()


@pytest.mark.parametrize("is_rebuilt", [False, True])
def test_a_rebuild_is_noticed_without_a_build_id(lab, is_rebuilt):
    def build(before):
        (lab.directory / "app.c").write_text(
            f"#include <signal.h>\n{before}\nint main(void) {{ return raise(SIGKILL); }}")
        lab.output_of("gcc", "-finstrument-functions", "-Wl,--build-id=none", "app.c", "-o", "app",
                      *lab.pkg_config("--libs", "furrow"))

    build("")
    result = lab.trace("./app", status=-9)
    build("void newcomer(void) {}" if is_rebuilt else "")
    lab.furrow("recover", result.directory)
    name, = result.calls()
    assert name.startswith("app+0x") if is_rebuilt else name == "main"
    assert ("was rebuilt" in result.notes) == is_rebuilt
