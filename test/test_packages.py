"""The tarball, the .deb and FetchContent each trace a program, with no library path set."""
import re
import shutil

import pytest

from lab import PROGRAMS, TESTS

ROOT = TESTS.resolve().parent


@pytest.fixture(autouse=True)
def no_other_furrow(lab):
    lab.env["PATH"] = lab.env["PATH"].partition(":")[2]
    for name in "PKG_CONFIG_PATH", "LD_LIBRARY_PATH":
        lab.env.pop(name, None)


def pack(lab, build_dir, generator, pattern):
    lab.output_of("cpack", "--config", build_dir / "CPackConfig.cmake", "-G", generator)
    return next(lab.directory.glob(pattern))


def trace_with(lab, prefix):
    """Also uses what is loaded late: names for a filter, counters, formulas and their groups."""
    furrow = prefix / "bin/furrow"
    lab.output_of(furrow, "wrap", "gcc", next(prefix.glob("share/doc/*/share/examples/heat.c")))
    assert f"{prefix}/lib" in lab.output_of("ldd", "a.out")
    (lab.directory / "filter").write_text("SCOREP_REGION_NAMES_BEGIN EXCLUDE relax_row")
    result = lab.trace("./a.out", filter="filter", metrics="paging")
    assert result.judge()["calls"]["relax"] == 200 and "relax_row" not in result.calls()
    assert "fault_rate" in lab.output_of(furrow, "report", result.directory)


def test_the_tarball(lab, build_dir):
    tarball = pack(lab, build_dir, "TGZ", "furrow-*.tar.gz")
    lab.output_of("tar", "xf", tarball)
    trace_with(lab, (lab.directory / tarball.name.removesuffix(".tar.gz")).rename(
        lab.directory / "any name"))


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs Debian's dpkg-dev")
def test_the_deb(lab, build_dir):
    package = pack(lab, build_dir, "DEB", "furrow_*.deb")
    depends = lab.output_of("dpkg-deb", "--field", package, "Depends")
    assert sorted(re.findall(r"(?:^|, )([a-z-]+)", depends)) == [
        "libc", "libdw", "libelf", "libgcc-s", "libjson-c", "libmuparser", "zlib"]
    lab.output_of("dpkg-deb", "--extract", package, "root")
    trace_with(lab, lab.directory / "root/usr")


def test_fetch_content_with_clang_and_no_optional_part(lab):
    repository = lab.directory / "repository"
    repository.mkdir()
    git = ["git", f"--git-dir={repository}", f"--work-tree={ROOT}", "-c", "user.name=Test",
           "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"]
    for command in ["init"], ["add", "--all"], ["commit", "-m", "The tree under test"]:
        lab.output_of(*git, *command)
    printed = lab.output_of(
        "cmake", "-S", PROGRAMS / "fetch", "-B", "build", f"-DREPOSITORY={repository.as_uri()}",
        "-DCMAKE_C_COMPILER=clang-22", "-DCMAKE_INSTALL_PREFIX=installed",
        *(f"-DFURROW_{part}=OFF" for part in ("CUDA", "FORTRAN", "MPI", "PAPI")),
        "-DFURROW_CMAKE_ARGS=-DFURROW_WERROR=ON;-DCMAKE_C_FLAGS_RELWITHDEBINFO=-O1",
        env={"CFLAGS": "-Dprocess=0"}, timeout=600)
    assert "out  PAPI counters" in printed and "out  MPI: Open MPI" in printed
    lab.output_of("cmake", "--build", "build", "--target", "install")
    assert "Total Tests: 1\n" in lab.output_of("ctest", "-N", cwd=lab.directory / "build")
    assert lab.trace("build/heat-static").calls()["relax"] == 200
    assert lab.trace("build/heat").judge()["calls"]["relax"] == 200

    shutil.rmtree(lab.directory / "build")
    assert lab.trace("installed/bin/heat").calls()["relax"] == 200
    assert "built by Clang" in lab.output_of("installed/bin/furrow", "info")
    trace_with(lab, lab.directory / "installed")
