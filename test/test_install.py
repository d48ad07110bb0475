"""An installation, moved elsewhere, as pkg-config and CMake users meet it."""
import re
import shutil

import pytest

from lab import TESTS, module_system, write_script

ROOT = TESTS.resolve().parent
EXAMPLES = ROOT / "share/examples"


def calls_in(lab, program):
    return lab.trace(lab.directory / program, env={"LD_LIBRARY_PATH": ""}).calls()


@pytest.fixture
def moved(lab):
    """A copy of the installation, which the lab's pkg-config now finds."""
    copy = shutil.copytree(lab.prefix, lab.directory / "moved", symlinks=True)
    lab.env["PKG_CONFIG_PATH"] = str(next(copy.rglob("furrow.pc")).parent)
    return copy


@pytest.mark.parametrize("compiler, example, name, calls", [
    ("gcc", "heat.c", "relax_row", 200 * 254),
    ("g++", "primes.cpp", "trial division", 19998),
    ("gfortran", "integral.f90", "quadrature::integrand", 2046),
])
def test_examples_through_pkg_config(lab, moved, compiler, example, name, calls):
    lab.output_of(compiler, "-O2", "-g", "-finstrument-functions", "-pthread", EXAMPLES / example,
                  *lab.pkg_config("--cflags", "--libs", "furrow"))
    assert str(moved) in lab.output_of("ldd", "a.out")
    assert calls_in(lab, "a.out")[name] == calls


def test_flags_before_the_source_survive_as_needed(lab, tmp_path):
    (tmp_path / "app.c").write_text("static void work(void) {}\nint main(void) { work(); }\n")
    lab.output_of("gcc", "-Wl,--as-needed", *lab.pkg_config("--libs", "furrow"),
                  "-finstrument-functions", "app.c")
    assert calls_in(lab, "a.out") == {"main": 1, "work": 1}


def test_the_module_is_found_without_the_include_directory(lab):
    """As under /usr, whose include directory pkg-config leaves out."""
    flags = [flag for flag in lab.pkg_config("--cflags", "furrow") if not flag.endswith("include")]
    lab.output_of("gfortran", "-c", *flags, EXAMPLES / "integral.f90")
    assert (lab.prefix / "include/furrow.F90").exists()


def test_examples_through_cmake(lab, moved):
    lab.output_of("cmake", "-S", EXAMPLES, "-B", ".", f"-DCMAKE_PREFIX_PATH={moved}")
    lab.output_of("cmake", "--build", ".")
    assert str(moved) in lab.output_of("ldd", "heat")
    assert "libfurrow" not in lab.output_of("ldd", "heat-static")
    assert calls_in(lab, "heat")["relax"] == calls_in(lab, "heat-static")["relax"] == 200
    assert calls_in(lab, "primes") == {"count primes": 2, "trial division": 19998, "wait": 1}
    assert calls_in(lab, "integral")["quadrature::midpoint_rule"] == 10


def test_cmake_links_wrappers_that_only_libraries_call(lab):
    wrappers = ["openmp", "pthread", "locks", "io", "memory"]
    (lab.directory / "app.cpp").write_text(
        '#include <fstream>\nint main() { std::ofstream("written") << "text"; }\n')
    (lab.directory / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 4.4)
        project(App CXX)
        find_package(Furrow REQUIRED)
        add_executable(app app.cpp)
        target_link_libraries(app {" ".join(f"Furrow::{name}" for name in wrappers)})
        furrow_instrument(app)""")
    lab.output_of("cmake", ".", f"-DCMAKE_PREFIX_PATH={lab.prefix}",
                  env={"LDFLAGS": "-Wl,--as-needed"})
    lab.output_of("cmake", "--build", ".")
    assert re.findall(r"^\tlibfurrow-(\w+)", lab.output_of("ldd", "app"), re.MULTILINE) == wrappers
    assert lab.trace("./app", io="on").calls()["write"] == 1


def test_info_lists_the_parts(lab):
    text = lab.furrow("info").stdout
    assert text.startswith(lab.furrow("--version").stdout.strip())
    assert "  in   Traces" in text and "  in   Fortran module" in text


def test_configuring_names_missing_packages_and_asks_otf2_config(lab, tmp_path):
    otf2 = tmp_path / "otf2"
    write_script(tmp_path / "tools/otf2-config", f"echo -I{otf2}/headers -L{otf2}/archives")
    (otf2 / "headers/otf2").mkdir(parents=True)
    (otf2 / "headers/otf2/otf2.h").touch()
    (otf2 / "headers/otf2/OTF2_GeneralDefinitions.h").write_text('#define OTF2_VERSION "3.9.1"\n')
    (otf2 / "archives").mkdir()
    (otf2 / "archives/libotf2.so").touch()
    result = lab.run("cmake", "-S", ROOT, "-B", "build", env={
        "FC": "/nonexistent", "PKG_CONFIG_LIBDIR": tmp_path, "PKG_CONFIG_PATH": "",
        "PATH": f"{tmp_path}/tools:{lab.env['PATH']}"})
    assert result.returncode != 0
    assert "apt-get install libdw-dev libjson-c-dev libmuparser-dev zlib1g-dev\n" in result.stderr
    assert "install gfortran" in result.stdout and "OTF2 3.9.1" in result.stdout
    assert f"{otf2}/archives/libotf2.so" in (tmp_path / "build/CMakeCache.txt").read_text()


@pytest.mark.parametrize("way", ["directory", "link"])
def test_the_module_file(lab, moved, way):
    system = module_system()
    modules = moved / "share/furrow/modulefiles"
    if way == "link":
        (lab.directory / "site/furrow").mkdir(parents=True)
        (lab.directory / "site/furrow/1").symlink_to(next(modules.glob("furrow/*")))
        modules = lab.directory / "site"
    lab.env = {"PATH": "/usr/bin:/bin", "HOME": lab.directory}
    printed = lab.output_of("bash", "-c", f"""
        . {system}
        module use {modules}
        module load furrow
        command -v furrow; echo $CMAKE_PREFIX_PATH; realpath $(pkg-config --variable=prefix furrow)
        furrow wrap gcc {EXAMPLES}/heat.c
        module unload furrow
        echo $PATH""")
    assert printed.split() == [f"{moved}/bin/furrow", str(moved), str(moved), "/usr/bin:/bin"]
    assert calls_in(lab, "a.out")["relax"] == 200
