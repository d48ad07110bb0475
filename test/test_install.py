"""An installation, moved elsewhere, as pkg-config and CMake users meet it; and getting there."""
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "share/examples"


def output_of(lab, *command, **variables):
    done = lab.run(*command, env=variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def calls_in(lab, program):
    return lab.trace(lab.directory / program, env={"LD_LIBRARY_PATH": ""}).calls()


def write_script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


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
    output_of(lab, compiler, "-O2", "-g", "-finstrument-functions", "-pthread", EXAMPLES / example,
              *lab.pkg_config("--cflags", "--libs", "furrow"))
    assert str(moved) in output_of(lab, "ldd", "a.out")
    assert calls_in(lab, "a.out")[name] == calls


def test_flags_before_the_source_survive_as_needed(lab, tmp_path):
    (tmp_path / "app.c").write_text("static void work(void) {}\nint main(void) { work(); }\n")
    output_of(lab, "gcc", "-Wl,--as-needed", *lab.pkg_config("--libs", "furrow"),
              "-finstrument-functions", "app.c")
    assert calls_in(lab, "a.out") == {"main": 1, "work": 1}


def test_the_module_is_found_without_the_include_directory(lab):
    """As under /usr, whose include directory pkg-config leaves out."""
    flags = [flag for flag in lab.pkg_config("--cflags", "furrow") if not flag.endswith("include")]
    output_of(lab, "gfortran", "-c", *flags, EXAMPLES / "integral.f90")
    assert (lab.prefix / "include/furrow.F90").exists()


def test_examples_through_cmake(lab, moved):
    output_of(lab, "cmake", "-S", EXAMPLES, "-B", ".", f"-DCMAKE_PREFIX_PATH={moved}")
    output_of(lab, "cmake", "--build", ".")
    assert str(moved) in output_of(lab, "ldd", "heat")
    assert "libfurrow" not in output_of(lab, "ldd", "heat-static")
    assert calls_in(lab, "heat")["relax"] == calls_in(lab, "heat-static")["relax"] == 200
    assert calls_in(lab, "primes") == {"count primes": 2, "trial division": 19998, "wait": 1}
    assert calls_in(lab, "integral")["quadrature::midpoint_rule"] == 10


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


@pytest.mark.parametrize("tools, message", [
    ({"apt-get": 'echo apt-get "$@"', "id": "echo 0"}, "--no-install-recommends libdw-dev\n"),
    ({"apt-get": "", "id": "echo 1000", "sudo": 'echo sudo "$@"'}, "sudo apt-get update"),
    ({"apt-get": "", "id": "echo 1000"}, "As root: apt-get install libdw-dev\n"),
    ({}, "equivalents of these packages: gcc"),
])
def test_scripts_install_or_list_missing_packages(lab, tmp_path, tools, message):
    """The path holds nothing but stand-ins, so no real package manager can be reached."""
    installed = 'case "$*" in *libdw-dev) exit 1;; *) echo installed;; esac'
    for name, body in {"dpkg-query": installed, **tools}.items():
        write_script(tmp_path / name, body)
    for name in ("dirname", "env"):
        (tmp_path / name).symlink_to(shutil.which(name))
    assert message in output_of(lab, shutil.which("bash"), "-c", '. "$0"; install_packages',
                                ROOT / "share/scripts/common.sh", PATH=tmp_path)
