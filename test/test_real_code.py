"""On the benchmark's Eigen and stb programs, every function's count agrees with another tool's."""
import json
import shutil
from collections import Counter

import pytest

from lab import CXX, TESTS

SOURCES = TESTS / "bench" / "programs"


def header_flags(lab, package):
    if lab.run("pkg-config", "--exists", package).returncode != 0:
        pytest.skip(f"the headers of {package} are missing")
    return lab.pkg_config("--cflags", package)


def calls_by_mangled_name(result):
    profile, calls = result.profile, Counter()
    paths = profile["processes"][0]["threads"][0]["paths"]
    for region, count in zip(paths["region"], paths["calls"]):
        calls[profile["regions"][region]["mangled"]] += count
    return calls


def by_address(lab, program, counts):
    """A function may have several linker's names, of which the tools may pick either."""
    addresses = {line.split()[-1]: line.split()[0]
                 for line in lab.output_of("nm", "--defined-only", program).splitlines()}
    calls = Counter()
    for name, count in counts:
        calls[addresses.get(name, name)] += count
    return calls


def test_stb_image_coding_agrees_with_gcov(lab):
    # Not optimised, because gcov loses the calls that are inlined early.
    flags = ["-O0", "--coverage", "-DSTBI_NO_SIMD", *header_flags(lab, "stb"), "-lm"]
    program = lab.build(SOURCES / "stb_coding.c", flags=flags)
    result = lab.trace(program, 32)
    coverage = lab.run("gcov", "--json-format", "--stdout", *program.parent.glob("*.gcda"),
                       check=True)
    expected = {function["name"]: function["execution_count"]
                for file in json.loads(coverage.stdout)["files"] for function in file["functions"]
                if function["execution_count"]}
    assert len(expected) > 50
    assert result.calls() == expected
    assert result.judge()["paths"] == result.tree()


@pytest.mark.skipif(not shutil.which("uftrace"), reason="uftrace is missing")
def test_an_eigen_sparse_solve_agrees_with_uftrace(lab, cc):
    code = lab.build(SOURCES / "eigen_solve.cpp", cc, ["-c", "-O0", *header_flags(lab, "eigen3")],
                     libs=[])
    lab.run(CXX[cc], code, "-o", "alone", check=True)
    lab.run(CXX[cc], code, "-o", "traced", *lab.pkg_config("--libs", "furrow"), check=True)
    peer = lab.run("uftrace", "record", "--no-libcall", "--no-event", "./alone", 3, check=True)
    report = lab.run("uftrace", "report", "--demangle=no", "--output-fields=call", check=True)
    rows = [line.split() for line in report.stdout.splitlines()[2:]]

    result = lab.trace("./traced", 3)
    assert result.stdout == peer.stdout
    assert len(rows) > 500
    assert by_address(lab, "alone", calls_by_mangled_name(result).items()) \
        == by_address(lab, "alone", [(name, int(count)) for count, name in rows])
    assert not [name for name in result.calls() if name.startswith("_Z")]
    assert result.judge()["calls"] == result.calls()
