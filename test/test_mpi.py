"""What MPI's calls become in the trace, from every binding."""
import platform
import re
from collections import Counter

import pytest

from mpi_lab import FAMILIES, Mpi, Records, judge_complete, print_trace


@pytest.fixture(params=FAMILIES)
def mpi(lab, request):
    return Mpi(lab, request.param)


def kinds(events):
    return [event.kind for event in events]


def test_every_exported_function_is_wrapped(mpi, lab):
    def exported(library):
        listed = lab.run("nm", "-D", "--defined-only", library, check=True).stdout
        return set(re.findall(r" [TW] (\w+)", listed))

    loaded = lab.run("ldd", mpi.build("bindings.F90", "-DF08", "-Wl,--no-as-needed")).stdout
    theirs = set().union(*map(exported, re.findall(r"=> (\S*/libmpi\S*)", loaded)))
    # MPI_Sizeof is resolved by the compiler, names with _fn are callbacks, and Open MPI's names in
    # mixed case with _f or _f08 are for its own use.
    profiled = {name for name in theirs
                if {"P" + name, "p" + name, re.sub("^mpi", "pmpir", name)} & theirs - {name}
                and re.match("(?i)mpix?_", name)
                and not re.search(r"(?i:sizeof|_fn)|^MPI.*[a-z]_f(08)?$", name)}
    ours = exported(next(lab.prefix.rglob(f"libfurrow-mpi-{mpi.family}.so")))
    assert len(profiled) > 2000 and profiled - ours == set()
    assert ours - theirs == set()


def test_point_to_point(mpi):
    result = mpi.trace(2, mpi.build("messages.c"))
    is_mpi_4 = mpi.family == "mpich"
    summary = judge_complete(result, 63 + 5 * is_mpi_4)
    trace = Records(result)
    assert trace.received("wildcards", 1) == [(0, 7, 12), (0, 8, 20)]
    assert trace.received("modes", 1) == [(0, tag, 4 * tag) for tag in (1, 2, 3, 4)]
    assert trace.within("nobody") == trace.within("refused") == []
    assert kinds(trace.within("cancelled", 0)) == ["MPI_IRECV_REQUEST", "MPI_REQUEST_CANCELLED"]
    assert trace.received("matched", 1) == [(0, 5, 8), (0, 5, 12), (0, 5, 4)]
    assert trace.received("persistent", 0) == [(1, 6, 8)] * 3
    assert trace.received("freed_early", 1) == [(0, 9, 12), (0, 9, 20)]
    assert sorted(trace.received("many", 1)) == [(0, tag, 4) for tag in range(40)]
    assert trace.within("peeked", 1, "MPI_IRECV")[0].stack[-1] == "MPI_Request_get_status"
    assert trace.received("huge", 1) == [(0, 13, 2049 << 20)]

    assert result.tree()["main;polling;MPI_Test"] == 2 * 1_001_000
    assert result.tree()["main;polling;MPI_Iprobe"] == 2 * 1000
    assert {path for path in summary["paths"] if path.startswith("main;polling;")} == {
        "main;polling;" + call for call in ("MPI_Irecv", "MPI_Send", "MPI_Testall")}
    if is_mpi_4:
        assert trace.received("large_counts", 1) == [(0, 14, 24)]
        assert trace.collectives("large_counts", 1) == [("ALLGATHERV", "NONE", 8, 12)]
        assert trace.received("both_ways", 0) == [(1, 15, 8)]
        assert trace.received("partitioned", 1) == [(0, 16, 32)] * 2


def test_the_profile_counts_messages_and_bytes(lab):
    result = Mpi(lab, "openmpi").live(2, "sizes")
    summary = judge_complete(result, 2 * (1 + 16 * 60))
    for rank, process in enumerate(result.profile["processes"]):
        sent = process["messages"]
        assert set(sent["receiver"]) == {1 - rank}
        assert dict(zip(sent["size_class"], sent["count"])) == {
            size_class: 60 + (size_class == 3) for size_class in range(1, 17)}
        assert sum(sent["bytes"]) == summary["message_bytes"] // 2
        assert sum(process["site_uses"]["bytes"]) == 2 * sum(sent["bytes"])


def test_collectives_and_communicators(mpi):
    result = mpi.trace(3, mpi.build("collectives.c"))
    summary = judge_complete(result, 19)
    trace = Records(result)
    assert trace.collectives("rooted", 1) == [
        ("BCAST", 1, 8, 0), ("REDUCE", 1, 12, 12), ("GATHER", 1, 8, 24), ("GATHERV", 1, 8, 24),
        ("SCATTER", 1, 24, 8), ("SCATTERV", 1, 24, 8)]
    assert trace.collectives("rooted", 2) == [
        ("BCAST", 1, 0, 8), ("REDUCE", 1, 12, 0), ("GATHER", 1, 8, 0), ("GATHERV", 1, 12, 0),
        ("SCATTER", 1, 0, 8), ("SCATTERV", 1, 0, 12)]
    assert [(name, sent, got) for name, _, sent, got in trace.collectives("everyone", 0)] == [
        ("ALLREDUCE", 4, 4), ("ALLGATHER", 8, 24), ("ALLGATHERV", 4, 24), ("ALLTOALL", 24, 24),
        ("ALLTOALLV", 24, 12), ("ALLTOALLW", 7, 3), ("REDUCE_SCATTER", 24, 4),
        ("REDUCE_SCATTER_BLOCK", 24, 8), ("SCAN", 4, 4), ("EXSCAN", 4, 0), ("BARRIER", 0, 0)]
    assert trace.collectives("later", 2) == [
        ("BARRIER", "NONE", 0, 0), ("BCAST", 2, 20, 0), *[("ALLREDUCE", "NONE", 8, 8)] * 2]
    assert [[each[2:] for each in trace.collectives("neighbours", rank)] for rank in (0, 1)] == [
        [(4, 4), (8, 0)], [(8, 8), (0, 8)]]

    def sent(case, rank):
        return [each.pick("Communicator", "Receiver")
                for each in trace.within(case, rank, "MPI_SEND")]

    assert sent("reused", 2)[:2] == [("backwards", 1), ("twin", 0)]
    assert sent("some_ranks", 0)[0] == ("ends", 0) != sent("some_ranks", 0)[1]
    assert sent("between", 2) == [("bridge", 1), ("merged", 1)]
    assert [trace.collectives("between", rank) for rank in range(3)] == [
        [("BCAST", "THIS_GROUP", 0, 0)], [("BCAST", "SELF", 8, 0)], [("BCAST", 1, 0, 8)]]
    definitions = print_trace(result, "-G")
    assert re.search(r'^INTER_COMM .*"bridge"', definitions, re.MULTILINE)
    assert re.search(r'Name: "twin".*Parent: "MPI_COMM_WORLD"', definitions)
    assert summary["paths"]["main;called_back;MPI_Comm_free;on_delete;MPI_Barrier"] == 3
    assert summary["paths"]["main;MPI_Finalize;say_goodbye;MPI_Send"] == 2
    assert summary["paths"] == result.tree()
    for rank in range(3):
        assert [max(each[2:]) for each in trace.collectives("freed_meanwhile", rank)] == [20, 2, 2]


def test_a_callback_that_jumps_into_mpi(mpi):
    if platform.machine() != "x86_64":
        pytest.skip("only x86-64 tells such a jump from MPI's own calls")
    result = mpi.trace(1, mpi.build("callbacks.c", "-O2", "-fno-instrument-functions"))
    judge_complete(result, 1)
    assert result.tree()["MPI_Comm_dup;MPI_Comm_dup"] == 1
    assert result.tree()["MPI_Comm_free;MPI_Comm_free"] == 1


def test_one_sided(mpi):
    result = mpi.trace(2, mpi.build("storage.c"))
    judge_complete(result, 0)
    trace = Records(result)

    def of_rank_0(case):
        events = trace.within(case, 0, "RMA_.*")
        return [(event.stack[-1].removeprefix("MPI_"), event.kind.removeprefix("RMA_"))
                for event in events if "COLLECTIVE_BEGIN" not in event.kind]

    done = "OP_COMPLETE_NON_BLOCKING"
    assert of_rank_0("fenced") == [("Win_fence", "COLLECTIVE_END"), ("Put", "PUT"), ("Get", "GET"),
                                   ("Win_fence", "COLLECTIVE_END"), ("Win_fence", done)]
    assert of_rank_0("locked") == [
        ("Win_lock", "REQUEST_LOCK"), ("Accumulate", "ATOMIC"), ("Win_flush", done),
        ("Fetch_and_op", "ATOMIC"), ("Win_unlock", done), ("Win_unlock", "RELEASE_LOCK"),
        ("Win_lock_all", "REQUEST_LOCK"), ("Rget", "GET"), ("Wait", done),
        ("Compare_and_swap", "ATOMIC"), ("Win_sync", "SYNC"), ("Win_unlock_all", done),
        ("Win_unlock_all", "RELEASE_LOCK")]
    assert of_rank_0("in_epochs") == [
        ("Win_post", "GROUP_SYNC"), ("Win_start", "GROUP_SYNC"), ("Put", "PUT"),
        ("Win_complete", done), ("Win_complete", "GROUP_SYNC"), ("Win_test", "GROUP_SYNC")]
    assert [each.pick("Window", "Remote", "Bytes")
            for each in trace.within("main", 1, "RMA_(PUT|GET)")] == [
        ("halo", 0, size) for size in (8, 12, 20, 4)]
    assert [each.pick("Sent", "Received") for each in trace.within("main", 0, "RMA_ATOMIC")] == [
        (16, 0), (0, 4), (8, 4)]
    begun, ended = ({each.fields["Matching"] for each in trace.within("main", 0, pattern)}
                    for pattern in ("RMA_(PUT|GET|ATOMIC)", "RMA_" + done))
    assert begun == ended
    assert kinds(trace.within("main", 0, "RMA_WIN_.*")) == ["RMA_WIN_CREATE", "RMA_WIN_DESTROY"]
    check_files(result, trace)


def check_files(result, trace):
    begun = trace.within("shared_file", 1, "IO_OPERATION_BEGIN")
    ended = trace.within("shared_file", 1, "IO_OPERATION_COMPLETE")
    assert [(*first.pick("Mode", "Bytes Request"), last.fields["Bytes Result"])
            for first, last in zip(begun, ended)] == [
        ("WRITE", 16, 16), ("WRITE", 8, 8), ("FLUSH", 0, 0), ("READ", 64, 12), ("READ", 4, 4)]
    assert [each.pick("Handle", "Access Mode") for rank in (0, 1)
            for each in trace.within("main", rank, "IO_CREATE_HANDLE")] == [
        ("both.dat", "READ_WRITE"), ("zero.dat", "WRITE_ONLY"),
        ("both.dat", "READ_WRITE"), ("one.dat", "WRITE_ONLY")]
    assert [each.pick("Handle", "Offset Request", "Whence")
            for each in trace.within("main", 1, "IO_SEEK")] == [
        ("one.dat", "-3", "FROM_END"), ("one.dat", 2, "FROM_CURRENT"), ("one.dat", 5, "FROM_START")]
    assert len(trace.within("main", None, "IO_DESTROY_HANDLE")) == 4
    assert [(each.rank, *each.pick("O Paradigm", "File"))
            for each in trace.within("main", None, "IO_DELETE_FILE")] == [
        (1, "MPI-IO", "file://one.dat")]
    assert not [path for path in result.tree() if path.count("MPI_") > 1]


def test_mpi_does_not_count_its_own_calls(lab):
    """Open MPI's copy of ROMIO calls MPI by its public names."""
    mpi = Mpi(lab, "openmpi")
    result = mpi.trace(2, mpi.build("storage.c"), env={"OMPI_MCA_io": "romio321"})
    judge_complete(result, 0)
    check_files(result, Records(result))


@pytest.mark.parametrize("binding", ["HEADER", "MODULE", "F08"])
def test_fortran(mpi, binding):
    result = mpi.trace(2, mpi.build("bindings.F90", f"-D{binding}"))
    summary = judge_complete(result, 10)
    source = (mpi.lab.programs / "mpi/bindings.F90").read_text()
    written = Counter(re.findall(r"call (MPI_\w+)", source))
    written.update(MPI_Wtick=2, MPI_Irecv=2, MPI_Isend=2)
    calls = result.tree()
    assert calls.pop("MPI_Test") >= 2 and calls.pop("MPI_Testsome") >= 4
    assert calls == {name: 2 * count for name, count in written.items() if "Test" not in name}
    assert summary["message_bytes"] == 2 * 4 * (1 + 2 + 3 + 4 + 1)

    trace = Records(result)
    assert trace.received("MPI_Sendrecv", 0) == [(1, 1, 4)]
    assert trace.received("MPI_Waitany", 0) == [(1, 3, 12)]
    assert trace.received("MPI_Testsome", 0) == [(1, 4, 16)]
    assert trace.collectives("MPI_Allgather", 0) == [("ALLGATHER", "NONE", 4, 8)]
    assert trace.collectives("MPI_Bcast", 0) == [("BCAST", 0, 12, 0)]
    assert trace.within("MPI_Mrecv", 0)[0].pick("Communicator", "Length") == ("twin", 4)
    assert trace.within("MPI_Put", 0)[0].pick("Remote", "Bytes") == (1, 12)
    assert trace.within("MPI_File_write_all", 0)[1].pick("Handle", "Bytes Result") == (
        "values.dat", 8)
    assert trace.within("MPI_File_seek", 0)[0].fields["Offset Request"] == 5_000_000_000
    assert {site["file"].rpartition("/")[2] for site in result.profile["sites"]} == {"bindings.F90"}
