"""Fixtures: Furrow installed into a temporary prefix, and a scratch directory to use it in."""
import re
import signal
import subprocess
from pathlib import Path

import pytest

from lab import FAMILIES, Lab


def pytest_addoption(parser):
    parser.addoption("--build-dir", default="build", help="the CMake build directory to test")
    parser.addoption("--kills", type=int, default=200, help="how many random programs to kill")
    parser.addoption("--fuzz-runs", type=int, default=1000, help="inputs for each fuzz target")


def pytest_configure():
    # A shell's background job ignores SIGINT, and the programs under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def build_dir(request):
    return Path(request.config.getoption("--build-dir")).resolve()


@pytest.fixture(scope="session")
def prefix(build_dir, tmp_path_factory):
    """Where the build under test is installed."""
    path = tmp_path_factory.mktemp("prefix")
    subprocess.run(["cmake", "--install", build_dir, "--prefix", path], check=True,
                   stdout=subprocess.DEVNULL)
    return path


@pytest.fixture(scope="session")
def program_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("programs")


@pytest.fixture
def lab(prefix, program_cache, tmp_path):
    lab = Lab(prefix, program_cache, tmp_path)
    yield lab
    lab.close()


def pytest_generate_tests(metafunc):
    """A test that takes `cc` runs once for each family of compilers, or for each of its module's
    COMPILERS, unless it names its own."""
    named = [mark.args[0] for mark in metafunc.definition.iter_markers("parametrize")]
    if "cc" in metafunc.fixturenames and not any("cc" in re.findall(r"\w+", str(names))
                                                 for names in named):
        metafunc.parametrize("cc", getattr(metafunc.module, "COMPILERS", FAMILIES))
