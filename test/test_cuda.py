"""The CUDA module, from CUPTI's callbacks and buffers to the trace, the profile and the report."""
import csv
import json
import re
import signal
from pathlib import Path

import pytest
from pytest import approx

from cuda_lab import Cuda, rows, timelines, work
from lab import TESTS
from mpi_lab import Mpi, print_trace

STENCIL = "void stencil<double>(double*, int)"
GPU = "GPU 0 of process 0"
TOUR = {
    ("upload;cudaMemcpy", "Copy pageable host to device"): 1,
    ("upload;cudaMemsetAsync", "Memset"): 1,
    ("upload;cudaDeviceSynchronize", "Wait for device"): 1,
    ("solve;cudaLaunchKernel", STENCIL): 3,
    ("solve;cuLaunchKernel", "brief"): 1,
    ("solve;cudaMemcpyAsync", "Copy device to pinned host"): 1,
    ("solve;cudaMemcpyAsync", "Copy device to device"): 1,
    ("solve;cudaMemcpyAsync", "Copy device to peer device"): 1,
    ("solve;cudaDeviceSynchronize", "Wait for device"): 1,
    ("cudaDeviceSynchronize", "Wait for device"): 1,
}


@pytest.fixture
def cuda(lab, build_dir):
    return Cuda(lab, build_dir)


def us(microseconds):
    return approx(1000 * microseconds, rel=0.002, abs=20)


def said(result):
    """The messages, less the one that names the result."""
    return [line for line in result.stderr.splitlines() if str(result.directory) not in line]


@pytest.mark.parametrize("trace", ["on", "off"])
def test_work_is_credited_to_the_call_that_launched_it(cuda, trace):
    result = cuda.trace("tour", trace=trace)
    assert said(result) == []
    assert work(result) == {(f"main;tour;{path}", name): calls
                            for (path, name), calls in TOUR.items()}
    assert result.calls() == {
        "main": 1, "tour": 1, "upload": 1, "solve": 1, "cudaMalloc": 2, "cudaFree": 1,
        "cudaMemcpy": 1, "cudaMemcpyAsync": 3, "cudaMemsetAsync": 1, "cudaLaunchKernel": 3,
        "cuLaunchKernel": 1, "cudaDeviceSynchronize": 3}
    gpu, = cuda.view(result, "--gpus")
    assert (gpu["computing_ns"], gpu["copying_ns"]) == (us(6070), us(2500))
    assert (gpu["overlap_ns"], gpu["busy_ns"]) == (us(1500), us(7070))
    assert gpu["idle_ns"] > 50e6 and gpu["host_blocked_ns"] > 6e6
    assert (gpu["name"], gpu["peak_bytes"]) == ("Stand-in", 4000000)


def test_trace_has_streams_on_the_hosts_clock(cuda):
    result = cuda.trace("tour")
    assert result.judge()["calls"][STENCIL] == 3
    cuda.lab.furrow("check", result.directory)
    lines = timelines(result)
    kernels, copies = lines[GPU, "Stream 7"], lines[GPU, "Stream 8"]
    assert [piece.end - piece.start for piece in kernels] == [us(2000)] * 3 + [us(20)]
    assert kernels[0].start < copies[0].start < copies[-1].end < kernels[0].end
    host = lines["Process 0", "Main thread"]
    launch = next(piece for piece in host if piece.name == "cudaLaunchKernel")
    _, wait, _ = (piece for piece in host if piece.name == "cudaDeviceSynchronize")
    assert launch.start < kernels[0].start <= launch.start + 50.1e6 and kernels[-1].end <= wait.end
    assert {fields["Parameter"]: fields["Value"] for _, fields in kernels[0].details} == {
        "grid x": 200, "grid y": 2, "block x": 256, "registers": 40, "shared bytes": 4096}
    assert [(piece.details[0][0], piece.details[0][1]["Bytes"]) for piece in copies] == [
        ("RMA_PUT", 10000000), ("RMA_GET", 2000000), ("RMA_GET", 3000000)]
    events = print_trace(result)
    assert re.findall(r'RMA_[GP].*Remote: \d+ \("([^"]*)"', events) == [
        "Main thread", "Main thread", "Stream 8", "Stream 8"]
    assert [float(value) for value in re.findall(r'memory in use.*DOUBLE; (\S+)\)', events)] == [
        3e6, 4e6, 1e6]
    definitions = print_trace(result, "-G")
    assert re.search(f'"{GPU}".*Type: ACCELERATOR, .*Creator: "Process 0"', definitions)
    assert re.search('"Stream 7".*Type: ACCELERATOR_STREAM', definitions)


def test_report_shows_the_device_apart_from_the_host(cuda, lab):
    result = cuda.trace("tour")
    stencil, _ = cuda.view(result, "--kernels")
    assert stencil == {"name": STENCIL, "total_ns": us(6000), "calls": 3, "mean_blocks": 400,
                       "threads": 256, "registers": 40, "shared_bytes": 4096, "local_bytes": 0,
                       "occupancy_percent": 75}
    rates = {row["name"]: row["bytes_per_second"] for row in cuda.view(result, "--transfers")}
    assert rates["Copy pageable host to device"] == approx(4e9, rel=0.01)
    assert rates["Copy device to pinned host"] == approx(1e10, rel=0.01)
    table = lab.furrow("report", "--gpu-paths", "--format=csv", result.directory).stdout
    assert {row["path"]: (int(row["kernel_ns"]), int(row["copy_ns"]))
            for row in csv.DictReader(table.splitlines())} == {
        "main": (us(6070), us(2500)), "main;tour": (us(6070), us(2500)),
        "main;tour;solve": (us(6020), us(1500)), "main;tour;upload": (us(50), us(1000))}
    assert "stencil" in result.report and "GPU advice" in result.report
    for source in ([], ["--from-trace"]):
        flat = lab.furrow("report", "--flat", *source, result.directory).stdout
        assert "cudaLaunchKernel" in flat and "stencil" not in flat


@pytest.mark.parametrize("settings", [{}, {"trace_limit": "40K"}, {"trace_delay": "15ms"}])
def test_other_commands_read_streams_whole_or_cut(cuda, lab, settings):
    result = cuda.trace("scattered", **settings)
    assert 0 < result.judge()["calls"]["brief"]
    assert ("The timeline" in result.notes) == bool(settings)
    assert work(result)["main;scattered;cudaLaunchKernel", "brief"] == 600
    lab.furrow("check", result.directory)
    assert "grid x" in lab.furrow("dump", result.directory).stdout


def test_furrow_run_needs_no_linking(cuda, lab):
    program = cuda.build("flaws.c", instrument=False, libs=[])
    result = lab.trace("furrow", "run", "--", program, "spills")
    assert said(result) == []
    assert work(result)["cudaLaunchKernel", "spilling"] == 100
    assert len(result.process["threads"]) == 1 and "pthread_create" not in result.calls()


def test_a_graphs_kernels_share_their_launch_and_keep_their_overlap(cuda, lab):
    result = cuda.trace("graphs")
    launched = {name: calls for (path, name), calls in work(result).items()
                if path == "main;graphs;cudaGraphLaunch"}
    assert launched == {STENCIL: 4, "brief": 4, '="a",\x1b\\xff': 4}
    assert cuda.view(result, "--gpus")[0]["busy_ns"] == us(8000)
    assert "\x1b" not in result.report
    streams = result.process["gpu"]["names"]
    assert {"Stream 7", "Stream 7/2", "Stream 7/3"} <= set(streams) and "Stream 7/4" not in streams


def test_each_thread_drives_its_own_device(cuda):
    result = cuda.trace("threads")
    result.judge()
    assert {place: len(pieces) for place, pieces in timelines(result).items()
            if place[0].startswith("GPU")} == {
        (GPU, "Stream 7"): 100, (GPU, "Waits"): 1,
        ("GPU 1 of process 0", "Stream 7"): 200, ("GPU 1 of process 0", "Waits"): 1}
    kernels = [row for row in rows(result.process["gpu"]["work"]) if row["threads"]]
    assert len({row["thread"] for row in kernels}) == 2
    assert work(result)["drive;cudaLaunchKernel", "brief"] == 300


@pytest.mark.parametrize("delivery", ["in order", "disorder"])
def test_no_order_of_records_changes_a_time(cuda, delivery):
    result = cuda.trace("scattered", env={"STAND_IN": delivery})
    assert said(result) == []
    result.judge()
    truth = sorted(tuple(map(int, line.split())) for line in result.stdout.splitlines())
    seen = [(int(re.search(r"\d+", name)[0]), piece.start, piece.end)
            for (group, name), pieces in timelines(result).items() if group == GPU
            for piece in pieces]
    first, last = min(start for _, start, _ in truth), max(end for _, _, end in truth)
    origin, latest = min(start for _, start, _ in seen), max(end for _, _, end in seen)
    assert latest - origin == us(last - first)
    scale = (last - first) / (latest - origin)
    assert truth == sorted((stream, *(first + round((time - origin) * scale) for time in times))
                           for stream, *times in seen)
    busy = len({moment for _, start, end in truth for moment in range(start, end)})
    gpu, = cuda.view(result, "--gpus")
    assert (gpu["busy_ns"], gpu["idle_ns"]) == (us(busy), us(last - first - busy))


def test_dropped_and_timeless_records_are_counted(cuda):
    result = cuda.trace("spoiled")
    assert re.search(r"GPU records .* dropped.*: 1,006\.", result.notes)
    assert [row["name"] for row in cuda.view(result, "--kernels")] == ["brief"]
    assert cuda.view(result, "--gpus")[0]["busy_ns"] == us(20)
    result.judge()


def test_polling_is_no_wait_and_does_not_crowd_out_a_launch(cuda):
    result = cuda.trace("polls", trace="off")
    assert work(result) == {("main;polls;cudaLaunchKernel", "awaited"): 1,
                            ("main;polls;cudaDeviceSynchronize", "Wait for device"): 1}


def test_a_fatal_error_of_cupti_is_named_and_keeps_the_earlier_work(cuda):
    result = cuda.trace("fails")
    assert ("Some GPU work is missing: CUPTI stopped during the run (CUPTI_ERROR_HARDWARE: it fell "
            "off the bus)") in result.notes
    assert [row["name"] for row in cuda.view(result, "--kernels")] == ["brief"]
    assert result.judge()["paths"]["main;fails;goes_on"] == 1


def test_a_refused_kind_of_record_leaves_the_others(cuda):
    result = cuda.trace("tour", env={"STAND_IN": "no_allocations"})
    assert "Some GPU work is missing: CUPTI gives no records of allocations" in result.notes
    assert sum(work(result).values()) == sum(TOUR.values())


def test_memory_and_lanes_are_bounded(cuda):
    result = cuda.trace("endless", trace="off")
    assert said(result) == []
    assert work(result)["main;endless;cudaLaunchKernel", "varied"] == 500000
    assert cuda.view(result, "--kernels")[0]["mean_blocks"] == 500001
    assert cuda.view(result, "--gpus")[0]["busy_ns"] == us(500000)
    gpu = result.process["gpu"]
    assert len(rows(gpu["streams"])) < 270 and len(rows(gpu["work"])) < 1000
    halfway_kib, final_kib = map(int, result.stdout.split())
    assert final_kib - halfway_kib < 3000


def test_a_record_from_before_all_that_is_remembered_is_owned_up_to(cuda):
    result = cuda.trace("straggler", trace="off")
    assert "The busy time of GPU 0 is a lower bound" in result.notes
    assert us(140000) == cuda.view(result, "--gpus")[0]["busy_ns"]
    assert work(result)["main;straggler;cudaLaunchKernel", "brief"] == 1


def test_work_from_a_pause_is_left_out(cuda):
    assert [row["name"] for row in cuda.view(cuda.trace("paused"), "--kernels")] == ["brief"]


@pytest.mark.parametrize("case, death", [("lingers", signal.SIGKILL), ("resets", signal.SIGABRT)])
def test_finished_work_survives_a_crash(cuda, lab, case, death):
    result = cuda.trace(case, status=-death)
    lab.furrow("recover", result.directory)
    assert work(result)[f"main;{case};cudaLaunchKernel", "brief"] == 1
    assert result.judge("--cut-short")["calls"]["brief"] == 1


def test_a_forked_child_leaves_the_device_to_its_parent(cuda):
    result = cuda.trace("forks")
    assert said(result) == []
    assert result.judge()["calls"]["brief"] == 2
    assert ["gpu" in process for process in result.profile["processes"]] == [True, False]


def test_ranks_keep_their_devices_apart(cuda, lab):
    mpi = Mpi(lab, "mpich")
    program = mpi.build(TESTS / "programs/cuda/timeline.c", "-DWITH_MPI", "-DFURROW_DISABLE",
                        f"-I{lab.programs}",
                        *lab.pkg_config("--cflags", "furrow"), *cuda.stand_in())
    result = mpi.trace(3, program, "ranks")
    assert said(result) == []
    result.judge()
    lab.furrow("check", result.directory)
    lines = timelines(result)
    for rank, first in (1, "brief"), (2, "narrow"):
        assert work(result, rank)["main;ranks;cudaLaunchKernel", "narrow"] == 10
        assert lines[f"GPU 0 of rank {rank}", "Stream 7"][0].name == first
    assert sorted(re.findall(r'RMA_PUT.*"CUDA copies".*"Main thread" <(\d+)>\), Bytes: (\d+)',
                             print_trace(result))) == [("1", "1000"), ("2", "2000")]
    assert [(row["kind"], row["ranks"]) for row in cuda.view(result, "--advice")] == [
        ("gpu_small_grid", "1-2")]


@pytest.mark.parametrize("env, reason", [
    ({"STAND_IN": "taken"}, "another tool"),
    ({"CUDA_INJECTION64_PATH": "libm.so.6"}, "another tool"),
    ({"STAND_IN": "no_device"}, "found no device")])
def test_without_cupti_the_hosts_trace_is_whole(cuda, env, reason):
    result = cuda.trace("idles", env=env)
    message, = said(result)
    assert "No GPU work was recorded" in message and reason in message and reason in result.notes
    assert result.judge()["paths"]["main;idles"] == 1


@pytest.fixture
def example(cuda):
    if Path("/dev/nvidiactl").exists():
        pytest.skip("this machine has a CUDA driver")
    libraries = Path(cuda.found["CUDA_NVCC"]).resolve().parent.parent / "lib64"
    return [cuda.nvcc(TESTS.parent / "share/examples/pipeline.cu"), f"-L{libraries}",
            "-lcudart_static"]


@pytest.mark.parametrize("how", ["linked", "run"])
def test_the_real_runtime_without_a_driver(lab, example, how):
    libs = lab.pkg_config("--libs", "furrow") if how == "linked" else []
    lab.run("g++", *example, *libs, "-o", "pipeline", check=True)
    result = lab.trace(*([] if libs else ["furrow", "run", "--"]), "./pipeline", status=1)
    message, = said(result)
    assert "no CUDA driver" in message
    assert result.calls()["set up"] == 1 and result.judge()["calls"]["main"] == 1


def test_the_real_cupti_without_a_driver(cuda, lab):
    (lab.directory / "injects.c").write_text(
        "#include <dlfcn.h>\n#include <stdlib.h>\nint main(void) { return !((int (*)(void))dlsym("
        'dlopen(getenv("CUDA_INJECTION64_PATH"), RTLD_NOW), "InitializeInjection"))(); }')
    if Path("/dev/nvidiactl").exists():
        pytest.skip("this machine has a CUDA driver")
    result = lab.trace("furrow", "run", "--", lab.build(lab.directory / "injects.c"))
    message, = said(result)
    assert "CUPTI did not start (CUPTI_ERROR_" in message
    result.check({"main": 1})


def test_only_a_cuda_programs_environment_changes(cuda, lab):
    assert lab.trace(lab.build("cuda/environment.c")).stdout == ""
    program = lab.build("cuda/environment.c", flags=["-Wl,--no-as-needed", *cuda.stand_in()])
    theirs = {"NVTX_INJECTION64_PATH": "theirs"}
    for launcher in [], ["furrow", "run", "--"]:
        result = lab.trace(*launcher, program, env=theirs)
        assert "NVTX_INJECTION64_PATH=theirs\n" in result.stdout
        assert "/furrow/cuda.so\n" in result.stdout and "libcupti" not in result.stdout
    assert lab.trace(program, off="on").stdout == ""


def test_the_static_library_says_that_it_cannot(cuda, lab):
    result = lab.trace(cuda.build("timeline.c", libs=lab.static_library()), "idles")
    assert "needs the shared libfurrow" in result.notes


def test_a_damaged_profile_is_refused(cuda, lab):
    result = cuda.trace("tour", trace="off")
    for table, column in [("work", "device"), ("work", "region"), ("work", "thread"),
                          ("work", "path"), ("work", "wait_path"), ("work", "direction"),
                          ("devices", "name"), ("devices", "busy_ns"), ("streams", "device")]:
        profile = result.profile
        profile["processes"][0]["gpu"][table][column][0] = 4000000000
        (lab.directory / "profile.json").write_text(json.dumps(profile))
        refusal = lab.furrow("report", "profile.json", status=2).stderr
        assert "is out of range" in refusal
