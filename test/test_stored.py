"""What a release has stored opens in every later one. stored/ has a sample of each format version:
one small program's finished result, and its journal after a kill."""
import json
import shutil

import pytest

from lab import TESTS

CALLS = {1: {"all": 1, "step": 3000},
         2: {"all": 1, "step": 3000, "keep": 1, "!$omp parallel": 2, "!$omp implicit barrier": 2,
             "pthread_create": 1, "pthread_join": 1, "fopen": 1, "fwrite": 1, "fclose": 1}}


def unpack(lab, version):
    shutil.unpack_archive(TESTS / f"stored/version-{version}.tar.xz", lab.directory)


def report(lab, *arguments):
    return json.loads(lab.furrow("report", "--format", "json", *arguments).stdout)


def test_the_present_version_has_a_sample(lab):
    result = lab.trace("furrow", "run", "--", "sleep", "0")
    assert json.loads((result.directory / "profile.json").read_text())["version"] in CALLS


@pytest.mark.parametrize("version", CALLS)
@pytest.mark.parametrize("run", ["finished", "killed"])
@pytest.mark.parametrize("source", [[], ["--from-trace"]])
def test_every_call_is_there(lab, version, run, source):
    unpack(lab, version)
    if run == "killed":
        lab.furrow("recover", run)
    rows = report(lab, "--flat", *source, run)["sections"][0]["flat"]
    assert {row["name"].split(" @")[0]: row["calls"] for row in rows} == CALLS[version]
    lab.furrow("check", run)
    assert "done" in lab.furrow("dump", run).stdout


def test_the_counters_and_stacks_of_version_1(lab):
    unpack(lab, 1)
    lab.furrow("recover", "killed")
    result = lab.result(lab.directory / "killed")
    result.check(CALLS[1])
    assert result.last_stacks() == ["all", "", ""] and result.notes == ""
    assert result.judge()["events"]["Metric"] == 2 * 3001 + 1


@pytest.mark.parametrize("run", ["finished", "killed"])
def test_the_tables_of_version_2(lab, run):
    unpack(lab, 2)
    tables = report(lab, "--job", "--openmp", "--io", "--unfreed", "--monitor", run)
    assert tables["jobs"][0]["threads"] == 3
    assert (tables["openmp"][1]["forks"], tables["openmp"][1]["threads"]) == (1, 2)
    assert tables["io_files"][0]["bytes_written"] == 12345
    assert (tables["unfreed"][0]["region"], tables["unfreed"][0]["bytes"]) == ("keep", 10**6)
    assert tables["monitor"][0]["series"] == "CPU use" and tables["monitor"][0]["samples"] >= 3
