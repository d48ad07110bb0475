"""The scripts that get packages, with and without root, and the check of includes."""
import shutil

import pytest

from lab import TESTS, write_script

SCRIPTS = TESTS.resolve().parent / "share/scripts"
PLAIN_TOOLS = "bash dirname env mkdir ln tar rm cp find sed realpath touch dpkg-deb".split()


@pytest.fixture
def get_packages(lab):
    """Runs get_packages in a tree of its own, on a system that lacks only libdw-dev. The path
    holds nothing but plain tools and stand-ins, so no real package manager can be reached."""
    shutil.copytree(SCRIPTS, lab.directory / "a tree/share/scripts")
    path = lab.directory / "tools"
    write_script(path / "dpkg-query", 'case "$*" in *libdw-dev) exit 1;; *) echo installed;; esac')
    for name in PLAIN_TOOLS:
        (path / name).symlink_to(shutil.which(name))

    def run(tools, then=""):
        for name, body in tools.items():
            write_script(path / name, body)
        return lab.output_of("bash", "-c", f'. "$0"; get_packages; {then}',
                             "a tree/share/scripts/packages.sh", env={"PATH": str(path)})
    return run


def user(groups):
    return f'[ "$1" = -u ] && echo 1000 || echo {groups}'


SUDO_WITH_PASSWORD = '[ "$1" != -n ] && echo sudo "$@"'


@pytest.mark.parametrize("tools, message", [
    ({"apt-get": 'echo apt-get "$@"', "id": "echo 0"}, "--no-install-recommends libdw-dev\n"),
    ({"apt-get": "", "id": user("users"), "sudo": 'echo sudo "$@"'}, "sudo apt-get update"),
    ({"apt-get": "", "id": user("users sudo"), "sudo": SUDO_WITH_PASSWORD}, "sudo apt-get update"),
    ({"apt-get": "exit 100", "id": user("users")}, "As root: apt-get install libdw-dev\n"),
    ({}, "you need the equivalents of: binutils"),
])
def test_missing_packages_are_installed_or_listed(get_packages, tools, message):
    assert message in get_packages(tools)


def make_package(lab, name, files, links):
    tree = lab.directory / name
    control = f"Package: {name}\nVersion: 1\nArchitecture: all\nMaintainer: -\nDescription: -\n"
    for path, text in {"DEBIAN/control": control, **files, **links}.items():
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
        (tree / path).symlink_to(text) if path in links else (tree / path).write_text(text)
    (tree / "DEBIAN").chmod(0o755)
    lab.output_of("dpkg-deb", "--build", tree)


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="needs Debian's dpkg-deb")
def test_without_root_they_are_unpacked(lab, get_packages):
    lib = "usr/lib/any-linux-gnu"
    make_package(lab, "libdw-dev",
                 {f"{lib}/pkgconfig/libdw.pc": "Name:\nDescription:\nVersion: 1\nlibdir=/usr/lib\n",
                  "lib/any-linux-gnu/libdw.so.1": "unpacked"},
                 {f"{lib}/libdw.so": "/lib/any-linux-gnu/libdw.so.1",
                  f"{lib}/installed": "../../bin/env"})
    make_package(lab, "libc6", {f"{lib}/libc.so.6": "an update"}, {})
    tools = {"id": user("users"), "sudo": SUDO_WITH_PASSWORD,
             "apt-get": f"cp {lab.directory}/*.deb build/packages/apt/archives"}
    printed = get_packages(tools, f"{shutil.which('pkg-config')} --variable=libdir libdw")
    unpacked = lab.directory / "a tree/build/packages"
    libdir, _ = printed.splitlines()
    assert (unpacked / "usr/lib").samefile(libdir.replace("\\ ", " "))
    assert (unpacked / lib / "libdw.so").read_text() == "unpacked"
    assert (unpacked / lib / "installed").samefile("/usr/bin/env")
    assert not (unpacked / lib / "libc.so.6").exists()
    assert get_packages(tools, 'echo "$LIBRARY_PATH"').startswith(f"{unpacked}/{lib}")


@pytest.mark.parametrize("file, header, is_allowed", [
    ("lib/report/a.c", '"profile/b.h"', True),
    ("lib/profile/a.c", '"report/b.h"', False),
    ("lib/runtime/a.c", '"../profile/b.h"', False),
    ("lib/runtime/a.c", '"symbols/symbols.h"', True),
    ("lib/runtime/a.c", '"symbols/b.h"', False),
    ("wrappers/io/a.c", '"runtime/wrapper.h"', True),
    ("wrappers/io/a.c", '"runtime/b.h"', False),
    ("wrappers/mpi/a.c", "<mpi.h>", True),
    ("lib/finish/a.c", "<mpi.h>", False),
    ("lib/unheard_of/a.c", "<stdio.h>", False),
])
def test_includes_run_one_way(lab, file, header, is_allowed):
    own_header = {f"lib/{header[1:-1].removeprefix('../')}": ""} if header[0] == '"' else {}
    for path, text in {file: f"#include {header}\n", **own_header}.items():
        (lab.directory / path).parent.mkdir(parents=True, exist_ok=True)
        (lab.directory / path).write_text(text)
    done = lab.run(SCRIPTS / "layers", lab.directory)
    assert (done.returncode == 0) == is_allowed == (file not in done.stderr)
