"""--io: POSIX and stdio calls, against what the programs are known to have read and written."""
import csv
import io
import json
import os
import re
import signal
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

import pytest

from mpi_lab import EVENT, FAMILIES, Mpi, Records, parse_fields, print_trace

WRITE = 1
BUILDS = {"plain": ["-O0", "-fno-builtin"], "optimized": [],
          "fortified": ["-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64"]}


def short(lab, name):
    return name.removeprefix("file://").removeprefix(f"{lab.directory.resolve()}/")


def moved(lab, result):
    """{file: (bytes read, bytes written)} in the profile, for the files that have any."""
    sums = defaultdict(lambda: [0, 0])
    for process in result.profile["processes"]:
        uses = process.get("io", {}).get("uses", defaultdict(list))
        for file, operation, count in zip(uses["file"], uses["operation"], uses["bytes"]):
            if count:
                sums[short(lab, process["io"]["names"][file])][operation] += count
    return {name: tuple(counts) for name, counts in sums.items()}


def moved_in_trace(lab, result):
    """The same by otf2-print, which must also show every handle in use only while it is active."""
    active = {int(handle) for handle in re.findall(
        r"^IO_HANDLE +(\d+) .*PRE_CREATED", print_trace(result, "-G"), re.MULTILINE)}
    sums, modes = defaultdict(lambda: [0, 0]), {}
    for kind, location, _, text in EVENT.findall(print_trace(result)):
        handles = [int(handle) for handle in re.findall(r'Handle: ".*?" <(\d+)>', text)]
        fields = parse_fields(text)
        if kind in ("IO_CREATE_HANDLE", "IO_DUPLICATE_HANDLE"):
            assert handles[-1] not in active, text
            active.add(handles[-1])
        assert active.issuperset(handles), (kind, text)
        if kind == "IO_DESTROY_HANDLE":
            active.discard(handles[0])
        elif kind == "IO_OPERATION_BEGIN":
            assert location not in modes
            modes[location] = fields["Mode"]
        elif kind == "IO_OPERATION_COMPLETE":
            is_write = modes.pop(location) == "WRITE"
            if fields["Bytes Result"]:
                sums[short(lab, fields["Handle"])][is_write] += fields["Bytes Result"]
    assert not modes
    return {name: tuple(counts) for name, counts in sums.items()}


def check(lab, result, expected):
    assert moved(lab, result) == expected
    assert moved_in_trace(lab, result) == expected
    assert "no fault" in lab.furrow("check", result.directory).stdout.lower()


def size(lab, name):
    return (lab.directory / name).stat().st_size


def linked(lab, source, flags=()):
    return lab.build(f"io/{source}", flags=flags, libs=lab.pkg_config("--libs", "furrow-io"))


def unmodified(lab, source):
    return lab.build(f"io/{source}", instrument=False, libs=[])


def run(lab, *command, **options):
    return lab.trace("furrow", "run", "--io", "--", *command, **options)


def fed(lab, *command, stdin):
    """Runs a command with a file as its standard input and as its descriptor 9."""
    (lab.directory / "input").write_text(stdin)
    return lab.trace("sh", "-c", 'exec "$@" <input 9<input', "sh", "furrow", "run", "--io", "--",
                     *command)


def sheet(lab, result, view, *options):
    printed = lab.furrow("report", view, "--format", "csv", *options, result.directory).stdout
    return list(csv.DictReader(io.StringIO(printed, newline="")))


@pytest.mark.parametrize("build", BUILDS)
def test_posix_calls_are_counted_by_file_and_by_call_path(lab, build):
    result = lab.trace(linked(lab, "calls.c", BUILDS[build]), "posix", io="on")
    check(lab, result, {"data": (70, 70)})
    assert result.judge()["paths"] == result.tree()
    by_path = Counter()
    for row in sheet(lab, result, "--io-paths"):
        by_path[row["path"]] += int(row["bytes_read"]) + int(row["bytes_written"])
        assert row["source"].endswith("calls.c")
    assert by_path["main;posix;write_vectors;pwritev2"] == 10
    assert sum(count for path, count in by_path.items() if ";read_all;" in path) == 70
    data, = (row for row in sheet(lab, result, "--io") if row["file"].endswith("/data"))
    counts = [int(data[key]) for key in ("opens", "reads", "writes", "flushes", "seeks", "calls")]
    assert counts == [2, 6, 6, 2, 1, 19]
    assert int(data["total_ns"]) == sum(
        int(data[f"{part}_ns"]) for part in ("read", "write", "flush", "metadata"))
    assert float(data["bytes_per_second"]) == pytest.approx(140e9 / int(data["total_ns"]), 0.01)
    assert "I/O by file (70 B read and 70 B written" in result.report
    assert "MPI call sites" not in result.report


@pytest.mark.parametrize("build", BUILDS)
def test_stdio_calls_are_counted(lab, build):
    result = lab.trace(linked(lab, "calls.c", BUILDS[build]), "streams", io="on")
    total = size(lab, "data")
    check(lab, result, {"data": (total, total)})
    assert {"fopen", "fprintf", "fscanf", "fgets", "fread", "fclose"} <= set(result.calls())
    assert Records(result).within("streams", kinds="IO_SEEK")[0].pick(
        "Whence", "Offset Result") == ("FROM_END", total - 1)


def test_the_trace_has_paradigms_flags_and_partial_reads(lab):
    result = run(lab, unmodified(lab, "calls.c"), "posix")
    assert re.findall(r'^IO_PARADIGM .*Identification: "(.*?)".*Flags: (\S+)',
                      print_trace(result, "-G"), re.MULTILINE) == [("POSIX", "{OS},"),
                                                                   ("ISOC", "NONE,")]
    records = Records(result)
    assert records.within("open")[0].pick("Access Mode", "Creation Flags", "Status Flags") == (
        "WRITE_ONLY", "{CREATE, TRUNCATE}", "{CLOSE_ON_EXEC}")
    begin, complete = records.within("pread")[-2:]
    assert (begin.fields["Bytes Request"], complete.fields["Bytes Result"]) == (1000, 20)
    assert begin.time < complete.time
    assert records.within("fsync")[0].fields["Mode"] == "FLUSH"
    assert any(row["caller"] == "read_all" and row["path"] == "readv"
               for row in sheet(lab, result, "--io-paths"))


def test_duplicates_locks_and_deletions(lab):
    result = run(lab, unmodified(lab, "calls.c"), "handles")
    (name, counts), = moved_in_trace(lab, result).items()
    assert name.startswith("scratch") and counts == (0, 20)
    kinds = result.judge()["events"]
    assert [kinds[f"Io{kind}"] for kind in (
        "DuplicateHandle", "ChangeStatusFlags", "AcquireLock", "ReleaseLock", "TryLock",
        "DeleteFile")] == [5, 1, 2, 1, 1, 2]
    dumped = lab.furrow("dump", result.directory).stdout
    assert re.search(r'io_delete .*file=".*/moved"', dumped)
    assert re.search(r'io_seek handle=".*/scratch.*" offset=-3 .* result=17', dumped)


def test_the_trace_alone_gives_the_same_report(lab):
    result = run(lab, unmodified(lab, "calls.c"), "posix")
    for view, name in ("--io", "file"), ("--io-paths", "path"):
        sums = [defaultdict(Counter), defaultdict(Counter)]
        for by_name, options in zip(sums, ([], ["--from-trace"])):
            for row in sheet(lab, result, view, *options):
                by_name[row[name]].update({key: int(row[key]) for key in (
                    "bytes_read", "bytes_written", "calls", "opens", "seeks")})
                assert int(row["total_ns"]) > 0
        assert sums[0] == sums[1] != {}


def test_a_copy_reads_one_file_and_writes_another(lab):
    check(lab, run(lab, unmodified(lab, "calls.c"), "copies"), {"from": (600, 600), "to": (0, 600)})


def test_every_way_to_get_a_stream(lab):
    check(lab, run(lab, unmodified(lab, "calls.c"), "openings"),
          {"wrapped": (0, 3), "reopened": (0, 4), "(popen) echo hello": (6, 0),
           "(tmpfile)": (0, 5)})


def test_standard_streams_and_inherited_descriptors_are_pre_created(lab):
    result = fed(lab, unmodified(lab, "calls.c"), "standard", stdin="ab" * 10)
    assert result.stdout == "1\ntwo\n3\n"
    check(lab, result, {"input": (12, 0), "(stdout)": (0, 8), "(stderr)": (0, 12)})
    assert "IoCreateHandle" not in result.judge()["events"]


def test_failures_keep_their_errno_and_move_nothing(lab):
    result = run(lab, unmodified(lab, "calls.c"), "failures")
    check(lab, result, {"data": (0, 3)})
    assert {row["file"]: row["calls"] for row in sheet(lab, result, "--io")}[
        "(failed by name)"] == "4"


def test_linked_but_off_records_no_io(lab):
    result = lab.trace(linked(lab, "calls.c"), "streams")
    assert "fopen" not in result.calls() and moved(lab, result) == {}
    assert "I/O by" not in result.report


def test_single_characters_are_exact_in_the_profile_and_few_in_the_trace(lab):
    count = 300_000
    result = run(lab, unmodified(lab, "lives.c"), "characters", count)
    check(lab, result, {"data": (5 * count, 5 * count), "(stdout)": (0, 5 * count)})
    assert result.calls()["putc"] == result.calls()["fprintf"] == 2 * count
    assert result.trace_bytes() < 600_000


def test_threads_share_a_stream_and_a_file(lab):
    result = run(lab, unmodified(lab, "lives.c"), "threads", 5000, monitor="on")
    check(lab, result, {"data": (0, 80_000), "shared": (0, 400)})
    written = Counter()
    for thread, count in zip(*map(result.process["io"]["uses"].get, ("thread", "bytes"))):
        written[thread] += count
    assert [written[i] for i, (_, _, paths) in enumerate(result.threads())
            if any(path.endswith("fwrite") for path in paths)] == [20_100] * 4
    last = result.process["threads"][max(written)]["number"]
    assert [row["bytes_written"] for row in sheet(lab, result, "--io", "--thread", last,
                                                  "--match", "shared$")] == ["100"]


@pytest.mark.parametrize("setting", [{"trace": "off"}, {"trace_limit": "300K"},
                                     {"counters": "rusage::minor_faults"}], ids=str)
def test_the_profile_is_exact_whatever_the_timeline_holds(lab, setting):
    result = lab.trace(linked(lab, "lives.c"), "write_records", 20_000, io="on", **setting)
    assert moved(lab, result) == {"data": (0, 140_000)}
    assert result.tree()["write_records;write"] == 20_000
    if "trace_limit" in setting:
        assert 100_000 < result.trace_bytes() <= 300 * 1024
        assert 0 < moved_in_trace(lab, result)["data"][WRITE] < 140_000


def test_a_killed_run_keeps_its_io_and_shows_where_it_was_blocked(lab):
    process, result = lab.start(linked(lab, "lives.c"), "killed", 3000, io="on")
    assert process.stdout.readline() == "ready\n"
    while ") S " not in Path(f"/proc/{process.pid}/stat").read_text():
        time.sleep(0.01)
    process.send_signal(signal.SIGKILL)
    process.wait()
    lab.furrow("recover", result.directory)
    check(lab, result, {"data": (0, 21_000), "(stdout)": (0, 6)})
    assert re.fullmatch("killed;(getchar;)?getc(har)?", result.last_stacks()[0])


def test_opening_one_file_again_defines_nothing_new(lab):
    result = run(lab, unmodified(lab, "lives.c"), "reopen", 5000)
    assert moved_in_trace(lab, result) == {}
    assert len(re.findall("^IO_HANDLE", print_trace(result, "-G"), re.MULTILINE)) == 1
    assert [row["opens"] for row in sheet(lab, result, "--io")] == ["5000"]


def test_files_beyond_the_limit_share_a_name(lab):
    result = run(lab, unmodified(lab, "lives.c"), "many_names", 100_500, trace="off")
    files = moved(lab, result)
    assert len(files) == 100_001 and files["(other files)"] == (0, 500)
    assert "The first 100,000 files" in result.notes


def test_a_number_that_goes_to_a_socket_is_no_longer_its_files(lab):
    result = run(lab, unmodified(lab, "lives.c"), "behind_back")
    check(lab, result, {"data": (0, 4)})
    assert result.calls()["write"] == 4 and "read" not in result.calls()


def test_blocked_calls_can_be_cancelled_and_leave_their_stream_unlocked(lab):
    result = run(lab, unmodified(lab, "lives.c"), "cancelled", pthreads="off")
    assert result.judge()["paths"] == {"open": 1, "fdopen": 1, "read": 1, "getc": 1}


def test_a_jump_out_of_a_blocked_call_ends_it(lab):
    result = run(lab, unmodified(lab, "lives.c"), "jumped")
    result.check({"open": 1, "read": 3, "creat": 1, "write": 1, "close": 1})


def test_a_signal_handler_may_write_while_the_program_does(lab):
    result = run(lab, unmodified(lab, "lives.c"), "signals", 20_000)
    files = moved(lab, result)
    assert files["data"] == (0, 140_000) and 0 < files["log"][WRITE] <= size(lab, "log")
    assert files["log"][WRITE] == size(lab, "log") or "interrupted Furrow" in result.notes
    assert moved_in_trace(lab, result) == files


def test_only_a_child_that_does_work_of_its_own_is_recorded(lab):
    result = run(lab, unmodified(lab, "lives.c"), "children")
    check(lab, result, {"data": (0, 12)})
    assert len(result.profile["processes"]) == 2
    assert result.tree(process=0) == {"open": 1, "write": 2}


def test_nothing_is_counted_during_a_pause(lab):
    check(lab, lab.trace(linked(lab, "lives.c"), "paused", io="on"), {"data": (0, 4)})


def test_odd_file_names_stay_text(lab):
    name = '=a,"b"\n\x1b[31m'
    result = run(lab, "cp", __file__, name)
    written = {row["file"]: int(row["bytes_written"]) for row in json.loads(
        lab.furrow("report", "--io", "--format", "json", result.directory).stdout)["io_files"]}
    assert written[str(lab.directory.resolve() / name)] == os.path.getsize(__file__)
    assert "\x1b" not in result.report + lab.furrow("dump", result.directory).stdout


def test_fortran_units(lab):
    result = run(lab, unmodified(lab, "units.f90"))
    text, record = size(lab, "formatted"), size(lab, "unformatted")
    # A record's first marker is written twice, and its last is skipped in reading.
    check(lab, result, {"formatted": (text, text), "unformatted": (record - 4, record + 4),
                        "stream": (400_000, 400_000), "(stdout)": (0, 5)})
    # The places are the statements of the program, not those within its runtime library.
    assert [(row["caller"], int(row["bytes_read"])) for row in sheet(lab, result, "--io-paths")
            if row["path"] == "read" and row["line"] == "29"] == [("binary", 800_004)]
    result = lab.trace(linked(lab, "units.f90"), io="on")
    assert any(re.search(r"formatted;write$", row["path"]) and int(row["bytes_written"])
               for row in sheet(lab, result, "--io-paths"))


def test_cxx_streams(lab):
    text = "".join(f"{number}\n" for number in range(20_000))
    result = fed(lab, unmodified(lab, "streams.cpp"), stdin=text)
    assert result.stdout == text
    check(lab, result, {"input": (len(text), 0), "data": (len(text), len(text)),
                        "(stdout)": (0, len(text))})
    assert [row["caller"] for row in sheet(lab, result, "--io-paths", "--match", "^fopen$")] == [
        "main", "main"]


def test_python_and_its_subprocesses(lab):
    result = run(lab, sys.executable, "-S", "-c", """
import subprocess
with open("data", "w") as file:
    file.write("x" * 100000)
    file.flush()
    subprocess.run(["echo", "child"], stdout=file, check=True)
    file.write(subprocess.check_output(["echo", "text"], text=True))""")
    assert moved(lab, result)["data"] == moved_in_trace(lab, result)["data"] == (0, 100_005)
    assert len(result.profile["processes"]) == 1


@pytest.mark.parametrize("family", FAMILIES)
def test_mpi_io_holds_its_posix_calls_and_mpi_adds_no_files(lab, family):
    mpi = Mpi(lab, family)
    result = mpi.launch(2, "furrow", "run", "--io", "--",
                        mpi.build("../io/parallel.c", f"-I{lab.programs}"))
    files = moved(lab, result)
    assert [files[name] for name in ("shared", "own0", "own1")] == [(0, 2000), (0, 10), (0, 11)]
    assert (lab.directory / "of MPI's thread").exists() and "of MPI's thread" not in files
    assert not any(re.search("MPI_(Init|Barrier);", path) for path in result.tree())
    assert any(re.fullmatch(r"main;MPI_File_write_at;p?writev?", path) for path in result.tree())
    assert len(re.findall(r'^IO_HANDLE .*/shared".*"POSIX I/O".*Parent: "shared"',
                          print_trace(result, "-G"), re.MULTILINE)) >= 2
    deleted = [event for event in Records(result).events if event.kind == "IO_DELETE_FILE"
               and event.stack == ("main", "unlink")]
    assert sorted((event.rank, short(lab, event.fields["File"])) for event in deleted) == [
        (0, "own0"), (1, "own1")]
    result.judge()
    assert all(row["name"].startswith("MPI_") for row in sheet(lab, result, "--sites"))


@pytest.mark.parametrize("feed, name", [
    ("for i in $(seq 100 119); do sleep 0.01; echo $i; done | {} 0", "(stdin)"),
    ("seq 100 119 >numbers; {} 1 <numbers", "numbers")], ids=["slow pipe", "unbuffered"])
def test_scanf_through_a_short_buffer(lab, feed, name):
    program = lab.build("io/lives.c", instrument=False, libs=[])
    result = lab.trace("sh", "-c", feed.format(f"furrow run --io -- {program} scans"))
    assert moved(lab, result) == {name: (80, 0)}


def test_slow_long_and_foreign_names(lab):
    program = lab.build("io/lives.c", instrument=False, libs=[])
    result = lab.trace("furrow", "run", "--io", "--", program, "odd_files")
    assert moved(lab, result) == {f"{'x' * 250}/" * 3 + "deep": (0, 5)} and result.judge()
    times = {short(lab, row["file"]): int(row["total_ns"])
             for row in sheet(lab, result, "--io", "--from-trace")}
    assert times["slow"] > 3 * times["r\\xe9sultat"]
