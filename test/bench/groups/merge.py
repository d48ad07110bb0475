"""the merge of a job's result by its last rank, for 1,000 and 10,000 made-up ranks"""
import concurrent.futures
import json
import os
import subprocess

from harness import Contender, expect
from table import Row


def as_rank(rank, ranks):
    return ["env", "SLURM_JOB_ID=1", "SLURM_STEP_ID=0", f"SLURM_PROCID={rank}",
            f"SLURM_STEP_NUM_TASKS={ranks}"]


def measure(bench):
    program = bench.program("rank.c", "furrow")
    for ranks in 1000, 10000:
        def run_rank(rank):
            subprocess.run([*as_rank(rank, ranks), program], env=bench.environment, check=True)

        def check(result):
            profile = json.loads((result / "profile.json").read_text())
            expect("ranks in the profile", len(profile["processes"]), ranks)
            expect("files in the trace", len(os.listdir(result / "traces")), 2 * ranks)

        with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(run_rank, range(1, ranks)))
        last = bench.run(Contender([*as_rank(0, ranks), bench.program("peak.c"), program], check))
        what = f"Merging {ranks:,} ranks of 1,024 call paths: the last rank's"
        yield Row(f"{what} exit", last["wall_ms"], "ms")
        yield Row(f"{what} memory", last["largest_kib"] / 1024, "MiB")
