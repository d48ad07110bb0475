"""What a release has stored opens in every later one. stored/ has a sample of each format version:
one small program's finished result, and its journal after a kill."""
import json
import shutil

import pytest

from lab import TESTS

TREE = {"all": 1, "step": 3000}


@pytest.fixture(params=sorted(path.name for path in (TESTS / "stored").iterdir()))
def stored(request, lab):
    shutil.unpack_archive(TESTS / "stored" / request.param, lab.directory)


def test_a_journal(lab, stored):
    lab.furrow("recover", "killed")
    result = lab.result(lab.directory / "killed")
    result.check(TREE)
    assert result.last_stacks() == ["all", "", ""] and result.notes == ""
    assert result.judge()["events"]["Metric"] == 2 * 3001 + 1
    assert "done" in lab.furrow("dump", "killed").stdout


@pytest.mark.parametrize("source", [[], ["--from-trace"]])
def test_a_profile_and_a_trace(lab, stored, source):
    report = json.loads(lab.furrow("report", "--flat", "--format", "json", *source,
                                   "finished").stdout)
    assert {row["name"]: row["calls"] for row in report["sections"][0]["flat"]} == TREE
    lab.furrow("check", "finished")
