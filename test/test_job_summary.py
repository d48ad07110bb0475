"""The job summary: its arithmetic on profiles whose figures are known, its facts on real runs."""
import csv
import io
import os
import re
import shutil

import pytest
from otf2 import Paradigm, RegionRole

from foreign_trace import foreign_job
from lab import TESTS
from mpi_lab import FAMILIES, Mpi
from saved_profile import MS, Profile, as_json, report

WORK = "job/work.c"
PARTS = ["computation", "mpi", "openmp_wait", "io", "gpu"]
ROLES = {"MPI_File_write": "mpi_io", "write": "io_transfer", "open": "io_metadata",
         "parallel": "openmp_parallel", "region": "openmp_parallel", "task": "openmp_task",
         "barrier": "openmp_implicit_barrier", "cudaMemcpy": "cuda_copy"}
EMPTY_TABLES = {table: dict.fromkeys(columns.split(), []) for table, columns in {
    "variables": "text", "monitor_location": "location events",
    "monitor": "name unit mode is_of_node samples span_ns min mean max total"}.items()}
CORES = sorted(os.sched_getaffinity(0))

needs_two_cores = pytest.mark.skipif(len(CORES) < 2, reason="one core cannot be pinned to")


class Job(Profile):
    def region(self, key):
        index = super().region(key)
        self.regions[index]["role"] = ROLES.get(key, self.regions[index]["role"])
        return index

    def rank(self, *trees, **facts):
        """Each tree is a thread's {path: ms}. The wall time is 120 ms."""
        return self.process(*(self.thread({path: (1, ms * MS) for path, ms in tree.items()})
                              for tree in trees), **facts)


def facts(cores="0-63", pinned=(), cpu_ms=0, peak=0, **texts):
    """`pinned` has (cores, from, to, run, wait) in ms for each thread."""
    texts = {"cpu_model": "", "scheduler": "", "job_id": "", "mpi": "", "compiler": "",
             "cores": cores, **texts}
    process = {key: [index] for index, key in enumerate(texts)}
    process.update(cpu_user_ns=[cpu_ms * MS], cpu_system_ns=[0], peak_bytes=[peak],
                   online_cores=[64])
    threads = {key: [thread[column] * MS for thread in pinned]
               for column, key in enumerate(["from_ns", "to_ns", "run_ns", "wait_ns"], 1)}
    threads["cores"] = list(range(len(texts), len(texts) + len(pinned)))
    return {"names": [*texts.values(), *(thread[0] for thread in pinned)], "process": process,
            "pinned": threads, **EMPTY_TABLES}


def job_of(lab, run, *options):
    (row,) = as_json(lab, "--job", *options, run)["jobs"]
    return row


def split_of(lab, run, *options):
    """In ms, less the parts that were not measured."""
    row = job_of(lab, run, *options)
    parts = {part: row[f"{part}_ns_mean"] for part in PARTS if row[f"{part}_ns_mean"] is not None}
    assert sum(parts.values()) == row["wall_ns_mean"]
    return {part: ns / MS for part, ns in parts.items()}


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("threads, parts", [
    ([{"main": 100}], {"computation": 120}),
    # What MPI writes or copies is its own time; a callback is the program's.
    ([{"main": 110, "main;MPI_Send": 30, "main;MPI_Send;write": 10, "main;MPI_Send;cudaMemcpy": 5,
       "main;MPI_Reduce": 20, "main;MPI_Reduce;add": 8, "main;MPI_Reduce;add;write": 3,
       "main;MPI_File_write": 15, "main;MPI_File_write;write": 9, "main;open": 2,
       "main;cudaMemcpy": 7}],
     {"computation": 51, "mpi": 42, "io": 20, "gpu": 7}),
    # Tasks that run in a barrier are work.
    ([{"main": 100, "main;parallel": 80, "main;parallel;barrier": 50,
       "main;parallel;barrier;task": 30}],
     {"computation": 100, "openmp_wait": 20}),
    # The master never waits, but its three workers do.
    ([{"main": 120, "main;MPI_Send": 30, "main;parallel": 80},
      *3 * [{"main": 80, "main;parallel": 80, "main;parallel;barrier": 40}]],
     {"computation": 60, "mpi": 30, "openmp_wait": 30}),
    # Each region counts by its own length, whatever its team's size.
    ([{"parallel": 60, "parallel;barrier": 30, "region": 40},
      *3 * [{"region": 40, "region;write": 8}]],
     {"computation": 84, "openmp_wait": 30, "io": 6}),
    ([{"parallel": 60}], {"computation": 120, "openmp_wait": 0}),
    ([{"main": 120}, {"talk": 90, "talk;MPI_Recv": 50}, {"talk": 90, "talk;MPI_Recv": 20}],
     {"computation": 70, "mpi": 50}),
    ([{"MPI_Recv": 120}, {"write": 40}], {"computation": 0, "mpi": 90, "io": 30}),
])
def test_the_split(lab, threads, parts):
    assert split_of(lab, Job().rank(*threads).save(lab)) == parts


def test_the_text_of_a_job(lab):
    job = Job(ranks=3)
    texts = {"cpu_model": "Model 9", "scheduler": "PBS", "job_id": "7.server", "mpi": "MPI 5",
             "compiler": "cc 1"}
    for rank, mpi_ms in enumerate([30, 10, 50]):
        job.rank({"main": 110, "main;MPI_Send": mpi_ms, "main;write": 12},
                 facts=facts(f"{2 * rank}-{2 * rank + 1}", cpu_ms=90 - 10 * rank,
                             peak=rank + 1 << 20, **texts))
    assert report(lab, "--job", job.save(lab)) == """\
Command    ./app -n 3
Host       node7
Job        PBS 7.server
CPU        Model 9
Affinity   0-1; 2-3; 4-5, of a host's 64 cores
MPI        MPI 5
Compiler   cc 1
Started    2023-11-14 22:13:20 UTC
Wall time  120 ms
Ranks      3
Calls      9 in 3 threads of 3 processes
Overhead   about 12.0 us over all threads, Furrow's own estimate; the times below include it
Ended      exit status 0
Lost       nothing

Job summary of 3 ranks
     %       Min  rank      Mean       Max  rank  Of
 100.0    120 ms     0    120 ms    120 ms     0  Wall time
  65.0   58.0 ms     2   78.0 ms   98.0 ms     1    computation
  25.0   10.0 ms     1   30.0 ms   50.0 ms     2    MPI
  10.0   12.0 ms     0   12.0 ms   12.0 ms     0    I/O
  66.7   70.0 ms     2   80.0 ms   90.0 ms     0  CPU time
        1.00 MiB     0  2.00 MiB  3.00 MiB     2  Peak memory
"""


def test_only_ranks_count_and_only_those_that_said(lab):
    job = Job(ranks=2).rank({"main": 100}, facts=facts(cpu_ms=80, peak=4096))
    job.rank({"main": 50}, facts=facts(), wall_ns=60 * MS, ending="abrupt")
    job.rank({"child": 1}, facts=facts(cpu_ms=1, peak=1), wall_ns=MS)
    row = job_of(lab, job.save(lab))
    assert (row["wall_ns_min"], row["wall_ns_mean"]) == (60 * MS, 90 * MS)
    assert row["cpu_ns_min"] == row["cpu_ns_mean"] == 80 * MS and row["peak_bytes_min"] == 4096
    assert (row["ranks"], row["processes"]) == (2, 3) and row["ending"].startswith("abruptly")
    assert job_of(lab, job.save(lab), "--rank", "1")["cpu_ns_mean"] is None


def test_many_runs_make_one_table(lab):
    hostile = '=cmd|"x",\n\x1b[2J'
    first = Job().rank({"main": 100}).save(lab).rename(lab.directory / "old.json")
    second = Job(ranks=2)
    for _ in range(2):
        second.rank({"MPI_Send": 30}, command=hostile, facts=facts(job_id=hostile, scheduler="LSF"))
    runs = [first.name, second.save(lab).name]
    table = report(lab, "--job", "--format", "csv", *runs)
    header, *lines = table.splitlines()
    assert [report(lab, "--job", "--format", "csv", run).splitlines() for run in runs] == [
        [header, line] for line in lines]
    old, new = rows_of(table)
    assert old["run"] == runs[0] and old["mpi_ns_mean"] == old["mpi_percent"] == old["job_id"] == ""
    assert (new["ranks"], new["mpi_percent"], new["started"]) == ("2", "25", "2023-11-14T22:13:20Z")
    assert new["job_id"].startswith("'=cmd") and "\x1b" not in table + report(lab, runs[1])
    rows = as_json(lab, "--job", *runs)["jobs"]
    assert [list(row) for row in rows] == 2 * [header.split(",")] and rows[1]["job_id"] == hostile
    assert re.search(r"\n +2 +120 ms +75.0 +25.0 +saved.json\n", report(lab, "--job", *runs))
    documented = (TESTS.parent / "docs/job-summary.md").read_text()
    assert all(re.sub(r"_(min|mean|max|percent)$", "", key) in documented for key in old)


@pytest.mark.parametrize("options, complaint", [
    ([], "only --job"), (["--job", "--flat"], "only --job"),
    (["--job", "--format", "html"], "text, json or csv"), (["--job", "missing"], "missing"),
    (["--job", "--rank", "5"], "saved.json: --process selects none")])
def test_what_several_runs_cannot_do(lab, options, complaint):
    run = Job().rank({"main": 100}).save(lab)
    done = lab.furrow("report", *options, run, run, status=2)
    assert complaint in done.stderr and not done.stdout


def busy(cores, start=0, end=120, wait=50):
    return cores, start, end, 50, wait


@pytest.mark.parametrize("ranks, warning", [
    ([[busy("3")], [busy("3")]], "2 busy threads of rank 0 and rank 1 are pinned to the same core "
                                 "(3) of node7, and waited 100 ms in all"),
    ([[busy("0")], 3 * [busy("2,4")]], "of rank 1 are pinned to the same 2 cores (2,4)"),
    (2 * [2 * [busy("0-1")]] + [[busy("1")]], "5 busy threads of rank 0 and 2 others"),
    ([2 * [busy("0-1")], 2 * [busy("1-2")]], "the same 3 cores (0-2)"),
    ([[busy("0-7")], 2 * [busy("5")]], "2 busy threads of rank 1"),
    (2 * [[("3", 0, 120, 0, 0)]], "same core (3) of node7. Check"),
    ([[busy("3")], [busy("4")]], None),
    (4 * [[busy("0-3")]], None),
    ([[busy("0-1")], [busy("1")]], None),
    ([[busy("3", 0, 60), busy("3", 60, 120)], []], None),
    (2 * [[busy("3", wait=1)]], None),
])
def test_crowded_cores(lab, ranks, warning):
    job = Job(ranks=len(ranks))
    for threads in ranks:
        job.rank(facts=facts(pinned=threads))
    said = job_of(lab, job.save(lab))["warning"]
    assert warning in said if warning else said is None


def test_ten_thousand_ranks_fit_one_screen(lab):
    job = Job(ranks=10000)
    for rank in range(10000):
        core = str(rank % 50 // (2 if rank >= 9900 else 1))
        job.rank({"main": 100, "main;MPI_Send": rank % 100}, host=f"node{rank // 50}",
                 facts=facts(core, [busy(core)], cpu_ms=100, peak=1 << 30, cpu_model="Model 9"))
    text = report(lab, "--job", job.save(lab))
    assert len(text.splitlines()) <= 24 and "and 42 more" in text
    assert "of rank 9900 and rank 9901" in text and "on 1 other host" in " ".join(text.split())
    assert re.search(r"0 ns +0 +49.5 ms +99.0 ms +99 +MPI\n", text)


@pytest.mark.parametrize("damage, key", [
    (lambda it: it["names"].__setitem__(-1, "3-"), "cores"),
    (lambda it: it["names"].__setitem__(-1, "99999"), "cores"),
    (lambda it: it["process"].update(compiler=[99]), "compiler"),
    (lambda it: it.update(process={key: 2 * row for key, row in it["process"].items()}),
     "process")])
def test_damaged_facts_are_refused(lab, damage, key):
    damaged = facts(pinned=[busy("3")])
    damage(damaged)
    assert key in lab.furrow("report", Job().rank(facts=damaged).save(lab), status=2).stderr


def test_another_tools_trace(lab):
    with foreign_job(lab.directory / "foreign", 2) as job:
        for rank in job.ranks:
            with rank.inside("main", 100):
                rank.collective("Barrier", 20)
                rank.work("fwrite", 25, region_role=RegionRole.FILE_IO, paradigm=Paradigm.NONE)
                rank.work("cudaFree", 28, region_role=RegionRole.WRAPPER, paradigm=Paradigm.CUDA)
                with rank.inside("!$omp parallel", region_role=RegionRole.PARALLEL,
                                 paradigm=Paradigm.OPENMP):
                    rank.work("!$omp implicit barrier", 38, paradigm=Paradigm.OPENMP,
                              region_role=RegionRole.IMPLICIT_BARRIER)
    anchor = lab.directory / "foreign/traces.otf2"
    assert split_of(lab, anchor) == {"computation": 62, "mpi": 20, "openmp_wait": 10, "io": 5,
                                     "gpu": 3}
    assert job_of(lab, anchor)["cpu_ns_mean"] is job_of(lab, anchor)["cpu_model"] is None


def test_a_result_of_version_1(lab):
    shutil.unpack_archive(TESTS / "stored/version-1.tar.xz", lab.directory)
    lab.furrow("recover", "killed")
    for row in as_json(lab, "--job", "finished", "killed")["jobs"]:
        assert row["computation_ns_mean"] == row["wall_ns_mean"] > 0
        assert row["peak_bytes_max"] is row["compiler"] is row["warning"] is None


def test_the_facts_of_a_real_run(lab, cc):
    ballast = bytearray(b"x") * (200 << 20)  # which the child's ru_maxrss would inherit
    result = lab.trace(lab.build(WORK, cc), "peak", env={"OMP_PLACES": "cores"})
    del ballast
    row = job_of(lab, result.directory)
    assert 60 * MS <= row["cpu_ns_mean"] <= row["wall_ns_mean"] * 1.01
    assert 64 << 20 <= row["peak_bytes_max"] < 100 << 20
    version = lab.run(cc, "-dumpfullversion", "-dumpversion").stdout.strip()
    assert re.match({"gcc": "GCC", "clang": "[^,]*clang"}[cc] + f"[^,]*{version}", row["compiler"])
    models = re.findall(r"model name\s*: (.*)", open("/proc/cpuinfo").read())
    assert not models or row["cpu_model"] == " ".join(models[0].split())
    assert "OMP_PLACES=cores" in row["variables"].split()
    assert "Peak memory" in result.report and row["compiler"][:20] in result.report


def test_the_compiler_is_in_the_debug_information_too(lab):
    program = shutil.copy(lab.build(WORK, flags=["-DPASSWORD=sesame"]), lab.directory)
    lab.run("objcopy", "--remove-section=.comment", program, check=True)
    compiler = job_of(lab, lab.trace(program, "idle").directory)["compiler"]
    assert re.fullmatch(r"GNU C\d+ [\d.]+( \d{8}.*)?", compiler)


@pytest.mark.parametrize("env, scheduler, job_id", [
    ({"SLURM_JOB_ID": "12"}, "Slurm", "12"), ({"PBS_JOBID": "7.server"}, "PBS", "7.server"),
    ({"LSB_JOBID": "9"}, "LSF", "9"),
    ({"SLURM_JOB_ID": "12", "FLUX_JOB_ID": "ƒ2Lq"}, "Flux", "ƒ2Lq"),
    ({"JOB_ID": "5", "SGE_ROOT": "/opt/sge"}, "Grid Engine", "5"), ({"JOB_ID": "5"}, None, None),
    ({"LSB_JOBID": 9000 * "1"}, "LSF", 245 * "1")])
def test_schedulers(lab, env, scheduler, job_id):
    lab.env = {name: value for name, value in lab.env.items() if "JOB" not in name}
    row = job_of(lab, lab.trace(lab.build(WORK), "idle", env=env).directory)
    assert (row["scheduler"], row["job_id"]) == (scheduler, job_id)


def test_a_secret_reaches_no_file(lab):
    names = ["AWS_SECRET_ACCESS_KEY", "SLURM_JWT", "OMP_NUM_THREADS_TOKEN", "SGE_ROOT", "PBS_O_X"]
    env = {**{name: "open-sesame" for name in names}, "OMP_NUM_THREADS": "31337"}

    def everything():
        return b"".join(path.read_bytes() for path in lab.directory.rglob("*") if path.is_file())

    running, result = lab.start("furrow", "run", "--monitor", lab.build(WORK), "waits", env=env)
    assert running.stdout.readline() == "ready\n"
    journal = everything()
    running.communicate("\n")
    for name in "page.html", "all.json":
        lab.furrow("report", "--format", name.partition(".")[2], "-o", name, result.directory)
    for stored in journal, everything():
        assert b"OMP_NUM_THREADS=31337" in stored and b"sesame" not in stored


def test_a_child_has_facts_of_its_own(lab):
    result = lab.trace(lab.build(WORK), "forks", env={"OMP_NUM_THREADS": "2"})
    parent, child = (job_of(lab, result.directory, "--process", number) for number in (0, 1))
    assert "THREADS=2" in parent["variables"] and "THREADS=7" not in parent["variables"]
    assert "THREADS=7" in child["variables"] and "THREADS=2" not in child["variables"]
    assert (child["cpu_ns_mean"] or 0) < 50 * MS < parent["cpu_ns_mean"]


def test_a_program_without_functions_is_no_cause_for_alarm(lab):
    result = lab.trace("furrow", "run", lab.build(WORK, instrument=False, libs=[]), "peak")
    assert result.notes == "" and "No function" not in result.stderr
    assert job_of(lab, result.directory)["peak_bytes_max"] >= 64 << 20


@needs_two_cores
@pytest.mark.parametrize("scenario, threads", [("together", 3), ("lingering", 2), ("in_turn", 0),
                                               ("with_poller", 0)])
def test_threads_on_one_core(lab, scenario, threads):
    if not os.path.exists("/proc/self/schedstat"):
        pytest.skip("this kernel does not count the time that threads wait for a core")
    text = " ".join(lab.trace(lab.build(WORK), scenario, CORES[1]).report.split())
    expected = f"Warning {threads} busy threads are pinned to the same core ({CORES[1]})"
    assert expected in text if threads else "Warning" not in text


def test_threads_that_are_not_pinned(lab):
    if len(CORES) < os.cpu_count():
        pytest.skip("the tests themselves are pinned")
    text = lab.trace(lab.build(WORK), "together", -1).report
    assert "Affinity   not pinned" in text and "Warning" not in text


@needs_two_cores
@pytest.mark.parametrize("cores", [(0, 0), (0, 1)])
def test_killed_ranks_on_one_core(lab, cores):
    ranks = [lab.start("taskset", "-c", CORES[core], lab.build(WORK), "waits",
                       env=lab.slurm(rank, 2), output="job") for rank, core in enumerate(cores)]
    for running, result in ranks:
        assert running.stdout.readline() == "ready\n"
    for running, result in ranks:
        running.kill()
        running.wait()
    lab.furrow("recover", result.directory)
    row = job_of(lab, result.directory)
    assert (row["job_id"], row["cpu_ns_mean"]) == ("4711", None) and "GCC" in row["compiler"]
    assert row["affinity"] == "; ".join(str(CORES[core]) for core in sorted(set(cores)))
    assert bool(row["warning"]) == (cores == (0, 0))


@pytest.mark.parametrize("family", FAMILIES)
def test_a_real_job(lab, family):
    result = Mpi(lab, family).live(2, "slow_ring")
    row = job_of(lab, result.directory)
    assert re.fullmatch(r"(Open MPI v|MPICH Version: )[\w.]+", row["mpi_version"])
    balance = as_json(lab, "--balance", result.directory)["balance"]
    assert row["mpi_ns_max"] == max(rank["mpi_ns"] + rank["init_ns"] for rank in balance)
    assert row["computation_ns_min"] >= 400 * MS and row["gpu_ns_mean"] is None
    assert job_of(lab, result.directory, "--from-trace")["mpi_ns_max"] == pytest.approx(
        row["mpi_ns_max"], rel=0.01)
    assert row["mpi_version"] in result.report
