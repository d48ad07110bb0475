"""Threads' lives and locks in an unmodified program."""
from collections import Counter, defaultdict

import pytest

from mpi_lab import EVENT, parse_fields, print_trace

SOURCE = "threads/pthreads.c"


def run(lab, *arguments, options=()):
    program = lab.build(SOURCE, instrument=False, libs=[])
    return lab.trace("furrow", "run", *options, "--", program, *arguments)


def lives(result):
    """The kinds of record that have each thread's number."""
    kinds = defaultdict(list)
    for kind, _, _, text in EVENT.findall(print_trace(result)):
        if kind.startswith("THREAD_"):
            kinds[parse_fields(text)["Sequence Count"]].append(kind.removeprefix("THREAD_"))
    return kinds


def test_threads_that_return_exit_are_cancelled_and_stay(lab):
    result = run(lab, "lives")
    whole = ["CREATE", "BEGIN", "END", "WAIT"]
    assert list(lives(result).values()) == [whole, whole, whole, whole[:2], ["END"]]
    assert result.calls() == {"pthread_create": 5, "pthread_join": 3, "pthread_timedjoin_np": 1}
    names = [thread["name"] for thread in result.process["threads"]]
    assert names[1] == "first" and names[4] == "named by main"
    assert "Thread 4 (named by main)" in print_trace(result, "-G")
    result.judge()
    lab.furrow("check", result.directory)


def test_a_join_finds_its_thread_though_the_handle_is_reused(lab):
    kinds = lives(run(lab, "many", 300))
    assert Counter(map(tuple, kinds.values())) == {("CREATE", "BEGIN", "END", "WAIT"): 300}


def test_only_a_lock_that_blocks_is_recorded(lab):
    result = run(lab, "blocks", options=["--locks"])
    waits = {name.split(" @")[0]: ns for name, ns in result.tree("total_ns", thread=0).items()
             if name.endswith(" in blocks")}
    assert waits["pthread_mutex_lock"] > 0 and waits["pthread_cond_wait"] > 0
    assert sum(calls for name, calls in result.calls().items() if "mutex" in name) <= 3
    result.judge()


def test_locks_are_left_alone_unless_asked_for(lab):
    assert set(run(lab, "blocks").calls()) == {"pthread_create", "pthread_join"}
    assert run(lab, "blocks", options=["--pthreads=false"]).calls() == {}


@pytest.mark.parametrize("is_on", [True, False])
def test_linked(lab, is_on):
    program = lab.build(SOURCE, instrument=False,
                        libs=lab.pkg_config("--libs", "furrow-pthread", "furrow-locks"))
    names = " ".join(lab.trace(program, "blocks", locks=is_on, pthreads=is_on).calls())
    assert ("pthread_cond_wait" in names) == ("pthread_create" in names) == is_on


def test_an_option_without_its_wrappers_is_explained(lab):
    result = lab.trace(lab.build(SOURCE), "many", 1, locks=True)
    assert "furrow run --locks" in result.stderr and "furrow-locks" in result.stderr
