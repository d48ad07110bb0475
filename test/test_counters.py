"""Counters and derived metrics, through the real PAPI: its software-defined events are exact."""
import json
import os
import platform
import resource
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import pytest

from lab import PROGRAMS

WORK, SHARED_WORK = "sde:::lab::work", "sde:::lab::shared_work"
FAULTS, MINOR = "perf::PAGE-FAULTS", "rusage::minor_faults"
SLACK = 40  # page faults of the program's own code and of Furrow's buffers
TREE = {"main": 1121, "main;branch": 120, "main;branch;leaf": 20, "main;leaf": 1000,
        "main;touch": 0, "main;idle": 0}


def perf_counts(event):
    if not shutil.which("perf"):
        return False
    done = subprocess.run(["perf", "stat", "-x,", "-e", event, "true"], capture_output=True,
                          text=True)
    return done.returncode == 0 and done.stderr.lstrip()[:1] in "123456789"


PARANOID = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
HAS_PMU = perf_counts("instructions")
needs_pmu = pytest.mark.skipif(not HAS_PMU, reason="`perf stat -e instructions true` fails here")
needs_perf = pytest.mark.skipif(not perf_counts("page-faults"),
                                reason="`perf stat -e page-faults true` fails here")
needs_x86 = pytest.mark.skipif(platform.machine() != "x86_64",
                               reason="libpfm has only the tables of its own architecture")


@pytest.fixture
def papi(lab):
    if "install libpapi-dev" in lab.furrow("info").stdout:
        pytest.skip("this Furrow was built without PAPI")


@pytest.fixture
def scene(lab, papi):
    program = lab.build("counters/scenes.c", flags=["-D_GNU_SOURCE", "-lsde"])
    return lambda *words, **settings: lab.trace(program, *words,
                                                **settings)


def about(result, name):
    return next(each for each in result.profile["counters"] if each["name"] == name)


def columns(result, name):
    """{"main;f": total} for each thread, or None where the counter is missing."""
    index = result.profile["counters"].index(about(result, name))
    return [next((dict(zip(paths, column["totals"])) for column in thread.get("counters", [])
                  if column["counter"] == index), None) for _, thread, paths in result.threads()]


def verdicts(lab, *arguments, status, **options):
    lines = lab.furrow("counters", *arguments, status=status, **options).stdout.splitlines()
    return dict(line.split(None, 1) for line in lines)


def limit_descriptors(count):
    return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (count, count))


def test_values_are_exact_in_the_profile_and_the_trace(scene):
    result = scene(counters=WORK)
    assert columns(result, WORK) == [TREE]
    in_trace = {name: values[WORK] for name, values in result.judge()["metrics"].items()}
    assert in_trace == {"main": 1121, "branch": 120, "leaf": 1020, "touch": 0, "idle": 0}
    assert result.stdout == "errno kept\n" and "missing" not in result.stderr


@needs_perf
@pytest.mark.parametrize("multiplex", [False, True])
def test_components_count_side_by_side(scene, multiplex):
    waits, clock = "rusage::voluntary_switches", "perf::TASK-CLOCK"
    result = scene(counters=f"{FAULTS},{waits},{WORK},{clock},{MINOR}", multiplex=multiplex)
    assert columns(result, WORK) == [TREE]
    for name in FAULTS, MINOR:
        assert 300 <= columns(result, name)[0]["main;touch"] < 300 + SLACK
    assert columns(result, waits)[0]["main;idle"] >= 1
    assert columns(result, clock)[0]["main;touch"] > 0 and about(result, clock)["unit"] == "ns"
    estimates = {each["name"] for each in result.profile["counters"] if each["estimate"]}
    assert estimates == ({FAULTS, clock} if multiplex else set())


def test_a_missing_counter_is_explained_once_and_has_no_values(scene):
    result = scene("threads", 3, counters=f"rusage::minor_falts,{WORK},rusage::minor_falts")
    assert result.stderr.count(f"did you mean {MINOR}?") == 1
    assert MINOR in about(result, "rusage::minor_falts")["missing"]
    assert columns(result, "rusage::minor_falts") == [None] * 4
    assert set(result.judge()["metrics"]["leaf"]) == {WORK}


@needs_perf
def test_each_of_many_threads_has_its_own_values(scene):
    result = scene("threads", 80, counters=f"{WORK},{FAULTS}")
    main, *workers = columns(result, WORK)
    assert main == {"main": 5000}
    assert sorted(each["worker;leaf"] for each in workers) == list(range(1, 81))
    assert all(300 <= each["worker;touch"] < 300 + SLACK for each in columns(result, FAULTS)[1:])


def test_a_new_thread_does_not_zero_a_shared_event(scene):
    result = scene("threads", 4, counters=SHARED_WORK)
    assert columns(result, SHARED_WORK)[0] == {"main": 5010}


@needs_perf
def test_threads_leave_the_program_its_descriptors(scene):
    result = scene("threads", 40, counters=f"{FAULTS},{WORK}", preexec_fn=limit_descriptors(64))
    assert result.stdout == "opened 40\n"
    assert result.stderr.count("too few file descriptors") == 1
    missing = Counter(each is None for each in columns(result, FAULTS))
    assert missing[True] >= 25 and missing[False] >= 10
    assert sum(each.get("worker;leaf", 0) for each in columns(result, WORK)) == sum(range(41))
    assert result.judge()["metrics"]["leaf"][WORK] == sum(range(41))


@needs_perf
def test_ended_threads_give_their_descriptors_back(scene):
    result = scene("turns", 200, counters=f"{FAULTS},{WORK}", preexec_fn=limit_descriptors(64))
    assert "missing" not in result.stderr
    assert sum(each.get("brief_worker", 0) for each in columns(result, WORK)) == 200


@needs_perf
def test_a_forked_child_counts_for_itself(scene):
    result = scene("fork", counters=f"{FAULTS},{WORK},perf::CS")
    assert result.stderr.count("perf::CS is missing") == 1
    (parent, child), (_, child_faults) = columns(result, WORK), columns(result, FAULTS)
    assert parent["main"] == 3 and child["in_child"] == 7
    assert 500 <= child_faults["in_child"] < 500 + SLACK
    assert 300 <= columns(result, FAULTS)[0]["main;touch"] < 300 + SLACK


@needs_perf
@pytest.mark.parametrize("multiplex", [False, True])
def test_closed_descriptors_are_not_mistaken(scene, multiplex):
    result = scene("closing", counters=f"{FAULTS},{MINOR}", multiplex=multiplex)
    assert result.stdout == "untouched\n"
    assert result.stderr.count("closed its file descriptor") == 1
    assert columns(result, FAULTS) == [None]
    assert 300 <= columns(result, MINOR)[0]["main;touch"] < 300 + SLACK
    assert set(result.judge()["metrics"]["touch"]) == {MINOR}


def test_a_falling_event_is_refused_and_its_neighbour_kept(scene):
    result = scene("falling", counters=f"{WORK},{SHARED_WORK}")
    assert f"{WORK} is missing on one thread or more: it went down" in result.stderr
    assert columns(result, WORK) == [None]
    assert columns(result, SHARED_WORK) == [{"main": 12, "main;leaf": 12}]
    assert result.judge()["metrics"]["leaf"] == {SHARED_WORK: 12}


def test_a_late_event_counts_and_one_that_never_comes_is_missing(scene):
    late, never = "sde:::lab::late", "sde:::lab::never"
    result = scene("late", counters=f"{never},{late}")
    assert columns(result, late) == [{"main": 42, "main;leaf": 0, "main;counts_late": 42}]
    assert "never registered" in about(result, never)["missing"]
    assert len(result.process["threads"][0]["counters"]) == 1
    assert result.judge()["metrics"]["main"] == {late: 42}
    assert result.stderr.count("never registered") == 1


def test_a_library_that_registers_in_its_constructor_needs_no_setting(lab, papi):
    library = lab.build("counters/registry.c", flags=["-shared", "-fPIC", "-lsde"], libs=[],
                        instrument=False)
    program = lab.build("counters/registry_user.c",
                        libs=[*lab.pkg_config("--libs", "furrow"), library])
    assert columns(lab.trace(program, counters=WORK), WORK) == [{"main": 64}]


@needs_perf
@pytest.mark.parametrize("as_plugin", [False, True])
def test_the_programs_own_papi_is_undisturbed(lab, papi, as_plugin):
    flags = [PROGRAMS / "counters/generic_pmu.c", "-lpapi", "-lsde",
             *(["-shared", "-fPIC"] if as_plugin else [])]
    command = [lab.build("counters/own_papi.c", flags=flags)]
    if as_plugin:
        command.insert(0, lab.build("counters/plugin_host.c"))
    env = {"LIBPFM_FORCE_PMU": "perf"}
    alone = lab.trace(*command, off="on", env=env).stdout
    assert "start 0 stop 0 value 300" in alone and "start 0 stop 0 value 25" in alone
    result = lab.trace(*command, counters=FAULTS, env=env)
    assert result.stdout == alone
    assert 900 <= result.judge()["metrics"]["measured"][FAULTS] < 900 + SLACK

    result = lab.trace(*command, counters=WORK, env=env)
    assert result.stdout == alone
    assert columns(result, WORK) == [None] and "missing" in result.stderr


def test_no_library_of_furrows_shows_in_the_program(lab):
    result = lab.trace(lab.build("counters/arithmetic.c"), counters=FAULTS, metrics="paging")
    assert result.stdout == "" and about(result, MINOR)["missing"] == ""


def test_metrics_bring_their_counters(scene, tmp_path):
    settings = tmp_path / "settings.json"
    settings.write_text(json.dumps({"metrics": ["paging", f"each [op] = max({WORK}, 0) / calls"]}))
    result = scene(config=settings)
    assert columns(result, WORK) == [TREE] and columns(result, MINOR)[0]["main;touch"] >= 300
    assert result.profile["metrics"][-1] == {"name": "each", "unit": "op",
                                             "formula": f"max({WORK}, 0) / calls"}


@pytest.mark.parametrize("metrics, complaint", [
    ("flop", "did you mean flops?"),
    ("colour", "branch, cache, flops"),
    ("x = (calls", "metric x: cannot read the formula"),
    ("x = sqr(calls)", "did you mean sqrt?"),
    ("calls / time", "NAME [UNIT] = FORMULA"),
    ("./absent.txt", "No such file"),
])
def test_config_check_names_wrong_metrics(lab, metrics, complaint):
    stderr = lab.furrow("config", "check", status=1, env={"FURROW_METRICS": metrics}).stderr
    assert stderr.startswith("furrow: FURROW_METRICS: ") and complaint in stderr


def test_every_variant_of_every_group_is_a_right_formula(lab, prefix, tmp_path):
    groups = list(prefix.glob("share/furrow/metrics/*.txt"))
    assert {"flops", "ipc", "cache", "branch", "paging"} <= {group.stem for group in groups}
    for group in groups:
        head, *variants = group.read_text().split("\n[")
        for variant in [f"[{each}" for each in variants] or [head]:
            (tmp_path / "variant.txt").write_text(variant)
            lab.furrow("config", "check", env={"FURROW_METRICS": "./variant.txt"})


@needs_x86
@pytest.mark.parametrize("pmu, last_term", [
    ("bdw", "8 * FP_ARITH_INST_RETIRED:256B_PACKED_SINGLE"),
    ("skx", "16 * FP_ARITH_INST_RETIRED:512B_PACKED_SINGLE"),
    ("icx", "16 * FP_ARITH_INST_RETIRED:512B_PACKED_SINGLE"),
    ("amd64_fam17h_zen1", "PAPI_FP_OPS"),
    ("amd64_fam19h_zen3", "RETIRED_SSE_AVX_FLOPS:ANY"),
])
@pytest.mark.skipif(HAS_PMU, reason="another CPU's events would be tried on this PMU")
def test_flops_chooses_events_that_libpfm_knows(lab, papi, pmu, last_term):
    found = verdicts(lab, "--metrics", "flops", status=1, env={"LIBPFM_FORCE_PMU": pmu})
    assert found.pop("flop").endswith(last_term) and found.pop("gflops")
    assert all(verdict.startswith("missing: it needs hardware") for verdict in found.values())


@needs_perf
def test_the_list_has_only_what_counts(lab, papi):
    names = set(verdicts(lab, status=0))
    assert {FAULTS, MINOR} <= names and "perf::CONTEXT-SWITCHES" not in names
    assert ("perf::INSTRUCTIONS" in names) == HAS_PMU


@needs_perf
def test_a_rare_event_counts_and_a_silent_zero_does_not(lab, papi):
    assert verdicts(lab, f"perf::MAJOR-FAULTS,{MINOR}", status=0)["perf::MAJOR-FAULTS"] == "counts"
    assert "would read 0" in verdicts(lab, "perf::CONTEXT-SWITCHES", status=1).popitem()[1]


@needs_perf
@pytest.mark.parametrize("name, explanation", [
    ("perf::PAGE-FALTS", f"did you mean {FAULTS}?"),
    ("PAPI_TOT_CYK", "did you mean PAPI_TOT_CYC?"),
    ("nonesuch:::x", "without a component"),
    (WORK, "linked with -lsde"),
    pytest.param("PAPI_TOT_CYC", "no PMU",
                 marks=pytest.mark.skipif(HAS_PMU, reason="this machine has a PMU")),
])
def test_each_refusal_is_explained(lab, papi, name, explanation):
    assert explanation in verdicts(lab, name, status=1)[name]


@needs_x86
def test_unit_masks_are_listed(lab, papi):
    found = verdicts(lab, "FP_ARITH", "FP_ARITH:SCALR_DOUBLE", status=1,
                     env={"LIBPFM_FORCE_PMU": "skx"})
    assert "needs a unit mask" in found["FP_ARITH"] and "256B_PACKED_DOUBLE" in found["FP_ARITH"]
    assert "did you mean SCALAR_DOUBLE?" in found["FP_ARITH:SCALR_DOUBLE"]


@needs_perf
@pytest.mark.skipif(PARANOID < 2, reason="perf_event_paranoid lets every user watch the kernel")
def test_paranoia_is_named(lab, papi, prefix):
    with tempfile.TemporaryDirectory() as public:
        os.chmod(public, 0o755)
        moved = shutil.copytree(prefix, f"{public}/moved", symlinks=True)
        os.chmod(moved, 0o755)
        done = lab.run(f"{moved}/bin/furrow", "counters", "perf::CS:u=1:k=1", "--metrics", "paging",
                       cwd=public, user=65534 if os.getuid() == 0 else None)
    assert done.returncode == 1 and f"perf_event_paranoid is {PARANOID}" in done.stdout
    assert "fault_rate = " in done.stdout


def test_more_counters_than_furrow_takes_are_named(lab):
    names = [f"rusage::x{number}" for number in range(33)]
    assert "rusage::x32 is left out" in lab.furrow("counters", *names, status=1).stderr


@needs_pmu
def test_hardware_counts_instructions(lab, papi):
    result = lab.trace(lab.build("counters/arithmetic.c"), counters="perf::INSTRUCTIONS")
    assert 3e7 < columns(result, "perf::INSTRUCTIONS")[0]["main;multiply_add"] < 2e8


@needs_pmu
def test_hardware_counts_flops(lab, papi):
    result = lab.trace(lab.build("counters/arithmetic.c"), metrics="flops")
    counters = result.profile["counters"]
    if missing := [each["missing"] for each in counters if each["missing"]]:
        pytest.skip(missing[0])
    # Every operation is scalar, so has the weight 1.
    total = sum(columns(result, each["name"])[0]["main;multiply_add"] for each in counters)
    assert total == pytest.approx(2e7, rel=0.1)


@needs_pmu
def test_too_many_hardware_counters_need_multiplexing(lab, papi):
    # Each spelling takes a counter of its own.
    names = [f"perf::{event}{qualifiers}"
             for event in ("BRANCHES", "BRANCH-INSTRUCTIONS", "BRANCH-MISSES",
                           "PERF_COUNT_HW_BRANCH_MISSES")
             for qualifiers in ("", ":u=1", ":k=0", ":u=1:k=0")]
    assert "too many at once" in verdicts(lab, *names, status=1)[names[-1]]
    assert set(verdicts(lab, "--multiplex", *names, status=0).values()) == {
        "counts, as an estimate"}
