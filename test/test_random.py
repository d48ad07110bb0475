"""Random programs that know their own call tree, left to end or killed at a random moment."""
import random
import shutil
import struct
import time
from collections import Counter

import pytest

from lab import EVERY_MODE, seen_by

COMPILERS = EVERY_MODE
RANDOM = "runtime/random.c"
NAMES = ["small", "large", "varying", "aligned", "inlined", "r0", "r1"]
NODE = struct.Struct("IIQQ")
LEDGER_BYTES = 8 + (NODE.size << 15)
BATCHES = 4


def read_ledger(path):
    """The calls that the program had begun, and those it had completed, by path."""
    data, begun, completed = path.read_bytes(), Counter(), Counter()
    for start in range(0, len(data), LEDGER_BYTES):
        [count], paths = struct.unpack_from("Q", data, start), [None]
        for parent, name, *counts in NODE.iter_unpack(data[start + 8:][NODE.size:][:count * 24]):
            paths.append(f"{paths[parent]};{NAMES[name]}" if parent else NAMES[name])
            begun[paths[-1]] += counts[0]
            completed[paths[-1]] += counts[1]
    return +begun, +completed


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_call_tree_is_the_programs_own(lab, cc, level):
    for seed in range(4 if cc.startswith("wrap-") else 12):
        result = lab.trace(lab.build(RANDOM, cc, [level]), seed, 20000, "ledger",
                           cpu_clock=seed % 3 > 0)
        begun, _ = read_ledger(lab.directory / "ledger")
        assert len(begun) > 1000
        assert result.tree() == result.replay() == seen_by(cc, begun), f"seed {seed}"
        assert result.notes == ""


def kill_and_recover(lab, seed):
    chance = random.Random(seed)
    has_trace = chance.random() < 0.9
    cc = chance.choice(COMPILERS)
    process, result = lab.start(lab.build(RANDOM, cc), seed, chance.choice([5000, 60000]), "ledger",
                                trace=has_trace)
    assert process.stdout.readline() == "ready\n"
    time.sleep(chance.random() ** 2 * 0.03)
    process.kill()
    process.communicate()
    lab.furrow("recover", result.directory)
    begun, completed = (seen_by(cc, tree) for tree in read_ledger(lab.directory / "ledger"))
    trees = [result.tree()]
    if has_trace and (completed or (result.directory / "traces.otf2").exists()):
        trees.append(result.replay())
    for tree in map(Counter, trees):
        assert not completed - tree and not tree - begun, f"seed {seed}"
    assert result.notes == "" or not begun, f"seed {seed}"
    shutil.rmtree(result.directory)


@pytest.mark.parametrize("batch", range(BATCHES))
def test_a_kill_loses_no_completed_call(lab, request, batch):
    for seed in range(batch, request.config.getoption("--kills"), BATCHES):
        kill_and_recover(lab, seed)
