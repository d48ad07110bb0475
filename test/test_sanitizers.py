"""All of Furrow under AddressSanitizer, UBSan and ThreadSanitizer, and a short turn of fuzzing."""
import json
import struct
import subprocess

import pytest

from lab import TESTS
from test_random import RANDOM, read_ledger

IDENTITY_BYTES = 2504


def build(lab, compiler, options, targets):
    directory = lab.directory / "build"
    for command in (["-S", TESTS.parent, "-B", directory, f"-DCMAKE_C_COMPILER={compiler}",
                     "-DCMAKE_C_FLAGS_RELWITHDEBINFO=-O1 -g1", "-DCMAKE_INSTALL_LIBDIR=lib",
                     *options],
                    ["--build", directory, "--parallel", "2", "--target", *targets]):
        done = subprocess.run(["cmake", *command], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
    return directory


@pytest.mark.parametrize("sanitizers", ["address,undefined", "thread"])
def test_programs_and_commands(lab, sanitizers):
    built = build(lab, "gcc", [f"-DFURROW_SANITIZE={sanitizers}"],
                  ["furrow", "furrow_helper", "furrow_names", "furrow_command"])
    options = {"flags": [f"-fsanitize={sanitizers}"],
               "libs": [f"-L{built}/lib", f"-Wl,-rpath,{built}/lib", "-lfurrow"]}
    # ThreadSanitizer cannot cope with the widest random addresses of new kernels.
    fixed_addresses = ["setarch", "--addr-no-randomize"]

    # LeakSanitizer misreads the thread-local storage of a library that is loaded late.
    lab.env["ASAN_OPTIONS"] = "intercept_tls_get_addr=0"

    def run(source, *arguments, **settings):
        result = lab.trace(*fixed_addresses, lab.build(source, **options), *arguments, **settings)
        assert "Sanitizer" not in result.stderr and "runtime error" not in result.stderr
        for command in "recover", "report", "dump":
            done = lab.run(*fixed_addresses, built / "bin/furrow", command, result.directory)
            assert done.returncode == 0, done.stderr
        return result

    for seed, settings in enumerate([{}, {}, {"trace_limit": "300K"}, {}, {"trace_last": "300K"}]):
        tree = run(RANDOM, seed, 100000, "ledger", **settings).tree()
        assert tree == read_ledger(lab.directory / "ledger")[0]
    assert run("runtime/threads.c", "in_turn", 50).calls()["brief"] == 50
    assert run("runtime/threads.c", "at_once", 50).calls()["waiter"] == 50
    assert run("runtime/api.c", "regions").stdout == "main;regions;all;step 1;hot\n"
    assert run("runtime/api.c", "wrapped_timers").calls()["timed"] == 3
    assert run("runtime/stack.c", "recurses", 2000).calls()["odd"] == 1000
    assert run("runtime/endings.c", "exits_at_once", status=8).calls()["work"] == 1
    assert run("runtime/endings.c", "aborts", status=-6).last_stacks() == ["main;aborts"]


def test_a_program_under_thread_sanitizer_gets_no_report_from_plain_furrow(lab):
    program = lab.build(RANDOM, flags=["-fsanitize=thread"])
    assert "Sanitizer" not in lab.trace("setarch", "-R", program, 4, 20000, "ledger").stderr


def write_seeds(lab, corpus):
    result = lab.trace(lab.build("runtime/api.c"), "regions")
    (corpus / "profile/seed").write_text(json.dumps(result.profile))
    (corpus / "filter/seed").write_text(
        "SCOREP_FILE_NAMES_BEGIN EXCLUDE */a.c SCOREP_FILE_NAMES_END # all\n"
        "SCOREP_REGION_NAMES_BEGIN INCLUDE MANGLED _Z* DEMANGLED a\\ b [a-c]? a* ab")
    (corpus / "settings/seed").write_text(lab.furrow("config", "default").stdout)
    # As a rank whose sibling never comes, a process leaves its journal behind.
    for name, arguments in [("api.c", ["regions"]), ("api.c", ["pauses"]),
                            ("threads.c", ["in_turn", 3])]:
        result = lab.trace(lab.build(f"runtime/{name}"), *arguments, env=lab.slurm(0, 2))
        log, live = (result.directory.joinpath(f"journal/0.{end}").read_bytes()
                     for end in ("log", "live"))
        assert log[:IDENTITY_BYTES] == live[:IDENTITY_BYTES]
        (corpus / "journal" / arguments[0]).write_bytes(
            struct.pack("I", len(log)) + log + live[IDENTITY_BYTES:].rstrip(b"\0") + bytes(64))


def test_fuzzing(lab, request):
    names = [path.stem for path in (TESTS / "fuzz").glob("*.c")]
    built = build(lab, "clang-22", ["-DFURROW_FUZZ=ON", "-DFURROW_SANITIZE=address,undefined"],
                  [f"fuzz-{name}" for name in names])
    for name in names:
        (lab.directory / name).mkdir()
    write_seeds(lab, lab.directory)
    for name in names:
        done = lab.run("setarch", "--addr-no-randomize", next(built.rglob(f"fuzz-{name}")), name,
                       "-seed=1", f"-runs={request.config.getoption('--fuzz-runs')}",
                       "-timeout=30", timeout=None)
        assert done.returncode == 0, done.stderr[-4000:]
