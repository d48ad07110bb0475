"""Debian's Kokkos, with the tool that it loads."""
from pathlib import Path

import pytest

HEADERS = Path("/usr/include/trilinos")
TREE = {"solve": 1, "solve;fill": 3, "solve;Kokkos::deep_copy to (Host) <- from (Host)": 1,
        "setup": 1, "setup;results": 1, "results": 1, 'results;sum, "all"': 1}

pytestmark = pytest.mark.skipif(not (HEADERS / "Kokkos_Core.hpp").exists(),
                                reason="libtrilinos-kokkos-dev is not installed")


def build(lab, instrument):
    furrow = lab.pkg_config("--libs", "furrow") if instrument else []
    return lab.build("threads/kokkos.cpp", flags=["-O1", "-isystem", HEADERS],
                     instrument=instrument, libs=["-ltrilinos_kokkoscore", *furrow])


def labelled(result):
    """The tree of Kokkos's labels alone."""
    profile = result.profile
    labels = {region["name"] for region in profile["regions"]
              if region["role"] in ("kokkos_kernel", "kokkos_region", "kokkos_copy")}
    tree = {}
    for path, calls in result.tree().items():
        names = path.split(";")
        if names[-1] in labels:
            key = ";".join(name for name in names if name in labels)
            tree[key] = tree.get(key, 0) + calls
    return {path: calls for path, calls in tree.items() if "initialization" not in path}


def test_an_unmodified_program(lab):
    program = build(lab, False)
    result = lab.trace("furrow", "run", "--", program)
    assert result.stdout == "499500\n" and labelled(result) == TREE
    dump = lab.furrow("dump", result.directory).stdout
    assert "done" in dump and "8000" in dump
    result.judge()

    assert labelled(lab.trace("furrow", "run", "--", "sh", "-c", f"{program}; true")) == TREE
    assert lab.trace("furrow", "run", "--kokkos=false", "--", program).calls() == {}
    other = lab.trace("furrow", "run", "--", program, "--kokkos-tools-library=libm.so.6")
    assert other.stdout == "499500\n" and other.calls() == {}


def test_regions_outlive_the_instrumented_functions_that_begin_them(lab):
    result = lab.trace(build(lab, True), include="main,compute*,Kokkos::Tools::*")
    assert labelled(result) == TREE and result.notes == ""
    result.judge()
