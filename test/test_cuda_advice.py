"""Each planted flaw gives its advice, with a bound that holds, and its cure gives none."""
import re

import pytest

from cuda_lab import Cuda

# Where it is, and what the evidence must say.
FLAWS = {
    "small_grid": ("repeat;cudaLaunchKernel", "20 blocks of 256 threads for 100 multiprocessors"),
    "occupancy_registers": ("repeat;cudaLaunchKernel", "128 registers.* 2 blocks.* of 8.* 25%"),
    "occupancy_shared_memory": ("repeat;cudaLaunchKernel", "96.0 KiB.* 1 block.* of 8.* 12%"),
    "spills": ("repeat;cudaLaunchKernel", "512 B of local memory"),
    "tiny_launches": ("repeat;cudaLaunchKernel", "25,000 launches of (2.00|1.99) .s"),
    "pageable_copies": ("cudaMemcpy", "10 copies of 38.1 MiB"),
    "small_copies": ("cudaMemcpy", "15,000 copies of 256 B"),
    "no_overlap": ("cudaMemcpyAsync", "both at once for only [0-2] ns"),
    "needless_sync": ("cudaDeviceSynchronize", "69 times"),
    "allocation_in_loop": ("cuda(Malloc|Free)", "250 allocations .* at most 1 "),
}


@pytest.fixture
def cuda(lab, build_dir):
    return Cuda(lab, build_dir)


def run(cuda, *arguments, trace="off"):
    result = cuda.lab.trace(cuda.build("flaws.c"), *arguments, trace=trace, throttle="off")
    return result, cuda.view(result, "--advice")


@pytest.mark.parametrize("flaw", FLAWS)
def test_flaw_and_cure(cuda, flaw):
    (flawed, advice), (cured, no_advice) = run(cuda, flaw), run(cuda, flaw, "cured")
    assert no_advice == [] and "GPU advice: none" in cured.report
    assert {row["kind"] for row in advice} == {f"gpu_{flaw}"}
    path, evidence = FLAWS[flaw]
    for row in advice:
        assert re.fullmatch(f"main;{flaw};{path}", row["path"])
        assert re.search(evidence, row["evidence"])
    gain_ns = 1000 * (int(flawed.stdout) - int(cured.stdout))
    bound_ns, wall_ns = sum(row["bound_ns"] for row in advice), flawed.process["wall_ns"]
    assert 0.97 * gain_ns <= bound_ns <= wall_ns
    assert flaw == "allocation_in_loop" or bound_ns < 1.7 * gain_ns  # that one is in real time
    times = float(re.search(r"at most ([\d.]+) times", advice[0]["sentence"])[1])
    assert 0 <= times - wall_ns / (wall_ns - advice[0]["bound_ns"]) <= 0.011


@pytest.mark.parametrize("program", ["innocent", "managed"])
def test_what_only_looks_like_a_flaw_gives_no_advice(cuda, program):
    assert run(cuda, program)[1] == []


def test_advice_is_ranked_in_both_commands(cuda, lab):
    result, advice = run(cuda, "two_flaws", trace="on")
    assert [row["kind"] for row in advice] == ["gpu_small_grid", "gpu_spills"]
    assert 0 < result.report.index("Kernel narrow has") < result.report.index("Kernel spilling")
    analysis = lab.furrow("analyze", "--format=json", result.directory).stdout
    assert re.findall(r'"(gpu_\w+)"', analysis) == ["gpu_small_grid", "gpu_spills"]
