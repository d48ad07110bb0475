"""Each system call and allocation fails in turn; journals are cut short and damaged."""
import random
import shutil

import pytest

from lab import TESTS


def assert_nothing_is_made_up(result, expected):
    calls = result.calls()
    assert all(count <= expected[name] for name, count in calls.items() if name in expected)
    if (result.directory / "traces.otf2").exists():
        result.replay()
    return calls == expected


@pytest.mark.parametrize("call, error", [
    ("pwrite64", "ENOSPC"), ("write", "EDQUOT"), ("mmap", "ENOMEM"), ("openat", "EMFILE"),
    ("/^mkdir", "EACCES"), ("/^rename", "EIO"), ("/^clone$", "EAGAIN"), ("flock", "ENOLCK")])
def test_each_system_call_fails_in_turn(lab, call, error):
    """The same call of the helper fails too, as strace counts for each process."""
    program = lab.build("runtime/phases.c")
    expected = lab.trace(program, "hurried", 12000).calls()
    for number in range(1, 300):
        command = ["strace", "-f", "-o", "log", "-e", f"trace={call}", "-e",
                   f"inject={call}:error={error}:when={number}", program, "hurried", 12000]
        result = lab.trace(*command, status=None)
        if "INJECTED" not in (lab.directory / "log").read_text():
            break
        if result.status != 0:
            # It was a call of the dynamic loader's.
            lab.trace(*command, status=result.status, off="yes")
            assert not result.directory.exists()
            continue
        if "runs untraced" in result.stderr:
            continue
        lab.furrow("recover", result.directory)
        assert assert_nothing_is_made_up(result, expected) or result.notes, number
        shutil.rmtree(result.directory)
    assert 1 < number < 299


def test_a_large_chunk_cannot_be_written(lab):
    """Each is the first write of a thread of its own, where there is a core to spare."""
    result = lab.trace(lab.build("runtime/phases.c"), "killed", 300000)
    lab.run("strace", "-f", "-o", "log", "-e", "inject=write:error=EDQUOT:when=1",
            "furrow", "recover", result.directory, check=True)
    assert "no room to write more" in result.notes
    assert 0 < sum(result.replay().values()) < sum(result.calls().values())
    lab.furrow("recover", result.directory)
    assert result.notes == "" and result.process["threads"][0]["events"] == 2 * 900006


@pytest.fixture
def unfinished(lab):
    """A killed run, and a function that puts it back as it was."""
    result = lab.trace(lab.build("runtime/phases.c"), "killed", 15000)
    shutil.copytree(result.directory, lab.directory / "saved")

    def restore():
        shutil.rmtree(result.directory)
        shutil.copytree(lab.directory / "saved", result.directory)

    (lab.directory / "saved/journal/reserve").unlink()
    lab.furrow("recover", result.directory)
    return result, result.calls(), restore


def test_each_allocation_of_finishing_fails_in_turn(lab, unfinished):
    result, expected, restore = unfinished
    env = {"LD_PRELOAD": str(lab.build(TESTS / "faults/failing_malloc.c", libs=[],
                                       flags=["-shared", "-fPIC"], instrument=False))}
    restore()
    allocations = int(lab.furrow("recover", result.directory, env=env).stdout)
    assert allocations > 100
    for number in range(allocations):
        restore()
        lab.run("furrow", "recover", result.directory, env={**env, "FAIL_AT": str(number)})
        lab.furrow("recover", result.directory)
        assert result.calls() == expected, number
        assert result.process["threads"][0]["events"] == 2 * sum(expected.values()), number


@pytest.mark.parametrize("name", ["0.log", "0.live"])
def test_damaged_journals_give_an_error_or_the_readable_part(lab, unfinished, name):
    result, expected, restore = unfinished
    chance, outcomes = random.Random(name), set()
    for attempt in range(40):
        restore()
        path = result.directory / "journal" / name
        data = bytearray(path.read_bytes())
        place = chance.randrange(chance.choice([3000, 8000, len(data)]))
        if attempt % 2:
            del data[place:]
        else:
            data[place:place + 8] = chance.randbytes(8)
        path.write_bytes(data)
        done = lab.run("furrow", "recover", result.directory, timeout=20)
        outcomes.add(done.returncode)
        if done.returncode == 0 and (result.directory / "traces.otf2").exists():
            assert set(result.replay()) and result.profile
        if done.returncode != 0 or "amaged" in result.notes:
            assert done.stderr.startswith("furrow: ") and path.read_bytes() == data
        if done.returncode == 0 and name == "0.log":
            assert result.calls() == expected
    assert outcomes == {0, 2}


def test_a_journal_of_a_later_release_is_named_as_such(lab, unfinished):
    result, _, restore = unfinished
    restore()
    with open(result.directory / "journal/0.log", "r+b") as log:
        log.seek(8)
        log.write(b"\x63")
    assert "journal version 99" in lab.furrow("recover", result.directory, status=2).stderr
