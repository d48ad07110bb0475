"""a default `furrow run` of Debian's LAMMPS on two ranks, from launch to the finished result"""
import json
import shutil
import sys

from groups.mpi import LAUNCHERS
from harness import CannotMeasure, Contender
from table import Row

MELT = """
units lj
atom_style atomic
lattice fcc 0.8442
region box block 0 20 0 20 0 20
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 3.0 1 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0 2.5
neigh_modify every 20 delay 0 check no
fix 1 all nve
run ${steps}
"""
TRIAL_STEPS = 200


def check_ranks(result):
    processes = json.loads((result / "profile.json").read_text())["processes"]
    if [bool(process.get("messages")) for process in processes] != [True, True]:
        raise CannotMeasure("the result lacks the messages of two ranks")


def measure(bench):
    if not shutil.which("lmp"):
        print("furrow: no lmp, so LAMMPS is not measured", file=sys.stderr)
        return
    (bench.scratch / "in.melt").write_text(MELT)

    def job(steps, *tool):
        return [*LAUNCHERS["openmpi"], "-np", 2, *tool, "lmp", "-in", "in.melt", "-screen", "none",
                "-log", "none", "-var", "steps", steps]

    start_ms, trial_ms = (bench.run(Contender(job(steps)))["wall_ms"] for steps in (0, TRIAL_STEPS))
    steps = round(TRIAL_STEPS * bench.seconds * 1e3 / (trial_ms - start_ms))
    figures = bench.race({
        "plain": Contender(job(steps)),
        "furrow": Contender(job(steps, bench.prefix / "bin/furrow", "run", "--"), check_ranks),
    })
    yield Row("LAMMPS, 32,000 atoms on 2 ranks, under `furrow run`", figures["furrow"]["wall_ms"],
              "ms", "plain", figures["plain"]["wall_ms"], 1.02)
