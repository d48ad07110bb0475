"""The monitor, on real programs. Energy and GPUs are those of a made-up /sys and of a stand-in."""
import random
import shutil
import time
from collections import defaultdict
from pathlib import Path

import otf2
import pytest

from lab import TIMEOUT
from mpi_lab import FAMILIES, Mpi
from saved_profile import as_json, report

WORK = "job/work.c"
MIB = 1 << 20
ON = {"monitor": "on", "monitor_interval": "10ms"}
OF_PROCESS = {"CPU use", "Resident memory", "Disk read", "Disk written"}
IN_MOUNTS = ["unshare", "--map-root-user", "--mount", "sh", "-c"]


def table_of(lab, result, *options):
    return {row["series"]: row
            for row in as_json(lab, "--monitor", *options, result.directory)["monitor"]}


def series_in_trace(result):
    """{name: {its instance: [(time, value)]}}"""
    series = defaultdict(lambda: defaultdict(list))
    with otf2.reader.open(str(result.directory / "traces.otf2")) as trace:
        for location, event in trace.events:
            if location.type == otf2.LocationType.METRIC:
                assert event.metric.recorder is location
                series[event.member.name][event.metric].append((event.time, event.value))
    return series


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def wait_for_samples(result, process=0, holding=b""):
    """Until the monitor has sampled what is true now."""
    path = result.directory / f"journal/{process}.samples"
    wait_until(lambda: path.exists() and holding in path.read_bytes())
    for _ in range(2):
        size = path.stat().st_size
        wait_until(lambda: path.stat().st_size > size)


def start(lab, *command, process=0, **settings):
    running, result = lab.start(*command, **{**ON, **settings})
    assert running.stdout.readline() == "ready\n", running.stderr.read()
    wait_for_samples(result, process)
    return running, result


def finish(running):
    running.communicate("\n", timeout=TIMEOUT)
    assert running.returncode == 0


def monitors_of(lab):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [path] * (f"\0monitor\0{lab.directory}".encode() in path.read_bytes())
        except OSError:
            continue
    return found


def counts_disk_writes(lab):
    kind = lab.run("stat", "-f", "-c", "%T", ".").stdout.strip()
    return kind != "tmpfs" and Path("/proc/self/io").exists()


def test_an_unmodified_program(lab):
    running, result = start(lab, "furrow", "run", "--monitor",
                            lab.build(WORK, instrument=False, libs=[]), "loads", monitor="off")
    finish(running)
    table, series = table_of(lab, result), series_in_trace(result)
    assert set(table) == set(series) >= {"CPU use", "Resident memory", "Node memory"}
    assert 0 < table["Node CPU use"]["max"] <= 100
    assert 32 * MIB <= table["Resident memory"]["max"] < 48 * MIB
    cpu_ns = as_json(lab, "--job", result.directory)["jobs"][0]["cpu_ns_mean"]
    assert table["CPU use"]["total"] == pytest.approx(cpu_ns / 1e9, abs=0.01)
    assert table["CPU use"]["min"] < 5 and 0 < table["CPU use"]["mean"] <= 101
    if counts_disk_writes(lab):
        assert table["Disk written"]["total"] == pytest.approx(8 * MIB, rel=0.02)
    for name, scope, mode, unit in [("Resident memory", "LOCATION_GROUP", "ABSOLUTE_POINT", "B"),
                                    ("Node CPU use", "SYSTEM_TREE_NODE", "ABSOLUTE_NEXT", "%")]:
        ((instance, values),) = series[name].items()
        (member,) = instance.metric_class.members
        assert (instance.metric_scope, member.metric_mode, member.unit) == (
            getattr(otf2.MetricScope, scope), getattr(otf2.MetricMode, mode), unit)
        assert instance.metric_class.occurrence == otf2.MetricOccurrence.ASYNCHRONOUS
        assert max(value for _, value in values) == pytest.approx(table[name]["max"], abs=0.001)
    result.judge()
    lab.furrow("check", result.directory)
    assert "Resident memory" in result.report and result.notes == ""
    wait_until(lambda: not monitors_of(lab))


def test_the_journal_is_not_the_programs_writing(lab):
    if not counts_disk_writes(lab):
        pytest.skip("writes to this file system are not counted")
    result = lab.trace(lab.build(WORK), "calls", 2_000_000, throttle="off", **ON)
    assert result.trace_bytes() > 40 * MIB
    assert table_of(lab, result)["Disk written"]["total"] < 2 * MIB


def test_a_run_that_is_shorter_than_the_interval(lab):
    result = lab.trace(lab.build(WORK), "peak", monitor="on", monitor_interval="1h")
    assert table_of(lab, result)["CPU use"]["total"] >= 0.059


def test_it_is_off_by_default(lab):
    result = lab.trace(lab.build(WORK), "idle")
    assert "Monitor" not in result.report and not series_in_trace(result)
    assert "Nothing was sampled" in report(lab, "--monitor", result.directory)


def test_the_program_sees_nothing(lab):
    plain, watched = (lab.trace(lab.build(WORK), "looks_around", **settings)
                      for settings in ({}, ON))
    assert watched.stdout == plain.stdout and "children -1" in plain.stdout
    assert watched.tree() == plain.tree() and table_of(lab, watched)


def test_a_program_that_adopts_orphans_gets_none(lab):
    adopter = lab.build(WORK, instrument=False, libs=[])
    shutil.copy(lab.build(WORK), lab.directory)
    result = lab.trace("bash", "-c", f"exec -a ./work {adopter} adopts", **ON)
    assert "children -1" in result.stdout and "adopts orphans" in result.stderr


def test_a_forked_child_has_its_own(lab):
    result = lab.trace(lab.build(WORK), "forks", **ON)
    table = table_of(lab, result)
    assert (table["CPU use"]["sources"], table["Node memory"]["sources"]) == (2, 1)
    assert table_of(lab, result, "--process", 1)["CPU use"]["total"] < 0.05
    result.judge()


def test_after_pthread_exit_in_main(lab):
    running, result = start(lab, lab.build(WORK), "main_exits")
    finish(running)
    assert table_of(lab, result)["Resident memory"]["max"] >= 32 * MIB


def killed(lab):
    running, result = start(lab, lab.build(WORK), "loads")
    for _ in range(5):
        wait_for_samples(result)
    running.kill()
    running.wait()
    wait_until(lambda: not monitors_of(lab))
    return result


def test_after_a_kill(lab):
    result = killed(lab)
    lab.furrow("recover", result.directory)
    (values,) = series_in_trace(result)["Resident memory"].values()
    times = [time for time, _ in values]
    assert max(value for _, value in values) >= 32 * MIB and times == sorted(set(times))
    assert result.tree("total_ns")["main"] > result.tree("total_ns")["main;loads;spin"] + 50e6
    result.judge()


def test_damaged_samples(lab):
    result, chance = killed(lab), random.Random(1)
    whole = (result.directory / "journal/0.samples").read_bytes()
    notes = ""
    for attempt in range(25):
        copy = lab.result(shutil.copytree(result.directory, lab.directory / f"copy{attempt}"))
        damaged = bytearray(whole[:chance.randrange(len(whole))])
        for _ in range(attempt if damaged else 0):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        (copy.directory / "journal/0.samples").write_bytes(damaged)
        lab.furrow("recover", copy.directory)
        lab.furrow("check", copy.directory)
        assert copy.calls() == {"main": 1, "loads": 1, "hold": 1, "spin": 1}
        notes += copy.notes
    assert "samples are damaged" in notes


def test_samples_keep_to_the_timelines_limits(lab):
    result = lab.trace(lab.build(WORK), "in_turn", -1, monitor="on", monitor_interval="1ms",
                       trace_limit="16K")
    assert result.trace_bytes() <= 16 << 10 and "fewer samples" in result.notes
    assert table_of(lab, result)["CPU use"]["total"] >= 0.179
    result.judge()
    result = lab.trace(lab.build(WORK), "in_turn", -1, trace_delay="50ms", trace_duration="50ms",
                       **ON)
    (values,) = series_in_trace(result)["Resident memory"].values()
    assert all(49e6 < time - result.process["start_ns"] < 101e6 for time, _ in values)
    result = lab.trace(lab.build(WORK), "peak", trace="off", **ON)
    assert table_of(lab, result) and not (result.directory / "traces.otf2").exists()


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("is_known_launcher", [True, False])
def test_a_job_samples_its_node_once(lab, family, is_known_launcher):
    mpi = Mpi(lab, family)
    size = "OMPI_COMM_WORLD_SIZE" if family == "openmpi" else "PMI_SIZE"
    hide = [] if is_known_launcher else ["env", "-u", size, f"RESTORE={size}=3"]
    result = mpi.launch(3, *hide, "furrow", "run", mpi.build("lives.c"), "slow_ring", **ON)
    series = series_in_trace(result)
    assert len(series["CPU use"]) == 3
    turns = sorted((values[0][0], values[-1][0]) for values in series["Node memory"].values())
    assert turns and all(early[1] <= late[0] for early, late in zip(turns, turns[1:]))
    assert result.judge()["messages"] > 0
    assert [path.name for path in lab.directory.iterdir()] == [result.directory.name]


class Node:
    """Stands in for /sys/class."""

    def __init__(self, lab):
        self.lab, self.root = lab, lab.directory / "class"
        self.root.mkdir()
        if lab.run(*IN_MOUNTS, "mount --bind class /sys/class").returncode != 0:
            pytest.skip("/sys cannot be replaced without user namespaces")

    def set(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.with_name("new").write_text(f"{content}\n")
            path.with_name("new").rename(path)

    def start(self, rank=0, ranks=1, before=""):
        program = self.lab.build(WORK)
        return start(self.lab, *IN_MOUNTS,
                     f"mount --bind class /sys/class && exec {before} {program} waits",
                     process=rank, env=self.lab.slurm(rank, ranks), output="job")


def zone(name, title, microjoules):
    return {f"powercap/{name}/name": title, f"powercap/{name}/energy_uj": microjoules,
            f"powercap/{name}/max_energy_range_uj": 100_000_000}


def interface(name, received, sent):
    return {f"net/{name}/statistics/rx_bytes": received, f"net/{name}/statistics/tx_bytes": sent}


def test_energy_and_networks(lab):
    def state(step):
        return {**zone("intel-rapl:0", "package-0", (90 + 30 * step) % 100 * 10**6),
                **zone("intel-rapl:0:0", "dram", step * 2_500_000),
                **zone("intel-rapl-mmio:0", "package-0", step * 10**6),
                **interface("eth0", 5000 + 100 * step, 7 * step), **interface("eth1", 10 * step, 0),
                **interface("bond0", 110 * step, 7 * step), **interface("lo", 999 * step, 0),
                "infiniband/mlx5_0/ports/1/counters/port_rcv_data": 1000 * step,
                "infiniband/mlx5_0/ports/1/counters/port_xmit_data": step}

    node = Node(lab)
    node.set({**state(0), "net/eth0/device": "", "net/eth1/device": ""})
    first, result = node.start(0, 3)
    others = [node.start(rank, 3)[0] for rank in (1, 2)]
    node.set(state(1))
    wait_for_samples(result)
    finish(first)
    finish(others[0])
    wait_for_samples(result, 2, b"Energy")
    node.set(state(2))
    finish(others[1])
    table = table_of(lab, result)
    assert {name: row["total"] for name, row in table.items()
            if name not in OF_PROCESS and row["total"] is not None} == {
        "Energy package-0": 60, "Energy package-0 dram": 5, "Network received": 220,
        "Network sent": 14, "InfiniBand received": 8000, "InfiniBand sent": 8}
    energy = table["Energy package-0"]
    assert (energy["unit"], energy["total_unit"], energy["sources"]) == ("W", "J", 1)
    turns = series_in_trace(result)["Energy package-0"].values()
    assert sum(values[-1][1] for values in turns) == 60
    assert "60.0 J  1 node" in result.report


def test_energy_that_may_not_be_read(lab):
    node = Node(lab)
    node.set({**zone("intel-rapl:0", "package-0", 1), **interface("veth", 1, 1)})
    (node.root / "powercap/intel-rapl:0/energy_uj").chmod(0)
    running, result = node.start(before="setpriv --bounding-set=-all --inh-caps=-all")
    finish(running)
    assert "may not read /sys/class/powercap/intel-rapl:*/energy_uj" in result.notes
    table = table_of(lab, result)
    assert "Network sent" in table and "Energy package-0" not in table


def with_nvml(lab, *flags):
    library = lab.build("job/nvml.c", flags=["-shared", "-fPIC", *flags], instrument=False, libs=[])
    (lab.directory / "libnvidia-ml.so.1").symlink_to(library)
    return start(lab, lab.build(WORK), "waits", env={"LD_LIBRARY_PATH": str(lab.directory)})


def test_gpus(lab):
    running, result = with_nvml(lab)
    assert "nvml" not in Path(f"/proc/{running.pid}/maps").read_text()
    for _ in range(10):
        wait_for_samples(result, holding=b"GPU 1")
    finish(running)
    means = {name: row["mean"] for name, row in table_of(lab, result).items() if "GPU" in name}
    assert means == {"GPU 0 use": 75, "GPU 0 memory": pytest.approx(1 << 30),
                     "GPU 0 energy": pytest.approx(200, rel=0.2),
                     "GPU 1 memory": pytest.approx(2 << 30),
                     "GPU 1 energy": pytest.approx(50, rel=0.2)}
    assert set(means) < set(series_in_trace(result))


@pytest.mark.parametrize("flag, note", [
    ("-DINIT_STATUS=18", 'The monitor has no GPUs: NVML says "Driver/library version mismatch".'),
    ("-DINIT_STATUS=9", ""), ("-DINIT_SECONDS=1000", "")])
def test_gpus_that_do_not_answer(lab, flag, note):
    running, result = with_nvml(lab, flag)
    wait_for_samples(result, holding=note.encode())
    finish(running)
    table = table_of(lab, result)
    assert result.notes == note and "CPU use" in table and "GPU 0 use" not in table
    wait_until(lambda: not monitors_of(lab))


def test_io_and_memory_do_not_see_it(lab):
    program = lab.build(WORK, instrument=False, libs=[])
    plain, watched = (lab.trace("furrow", "run", "--io", "--memory", program, "looks_around",
                                **settings) for settings in ({}, ON))
    assert watched.tree() == plain.tree() and table_of(lab, watched)
    for wrapper in "io", "heap":
        assert watched.process[wrapper]["names"] == plain.process[wrapper]["names"]
    assert watched.process["heap"]["uses"] == plain.process["heap"]["uses"]
    watched.judge()
