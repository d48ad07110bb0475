"""However a program ends, its result is complete, and it ends as it would without Furrow."""
import re
import resource
import signal
import subprocess

import pytest

ENDINGS = "runtime/endings.c"

# Scenario, its argument, the exit status, and the last stack below main.
CASES = [
    ("exits", 0, 7, "exits"),
    ("crash", 0, -signal.SIGSEGV, "crash"),
    ("aborts", 0, -signal.SIGABRT, "aborts"),
    *[("raises", int(number), -number, "raises")
      for number in (signal.SIGTERM, signal.SIGINT, signal.SIGUSR2, signal.SIGXCPU, signal.SIGBUS,
                     signal.SIGPIPE, signal.SIGRTMIN)],
    ("handler_raises_again", 0, -signal.SIGSEGV, "handler_raises_again;crash"),
    ("handler_runs_once", 0, -signal.SIGSEGV, "handler_runs_once;crash"),
    ("handler_returns_to_abort", 0, -signal.SIGABRT, "handler_returns_to_abort"),
]


def run_alone(lab, cc, *arguments, **options):
    return lab.run(lab.build(ENDINGS, cc, instrument=False, libs=[]), *arguments, **options)


def small_stack():
    resource.setrlimit(resource.RLIMIT_STACK, (1 << 19, resource.RLIM_INFINITY))


@pytest.mark.parametrize("scenario, argument, status, stack", CASES)
def test_ending(lab, cc, scenario, argument, status, stack):
    alone = run_alone(lab, cc, scenario, argument)
    result = lab.trace(lab.build(ENDINGS, cc), scenario, argument, status=status)
    assert (result.status, result.stdout) == (alone.returncode, alone.stdout)
    assert result.last_stacks() == [f"main;{stack}"]
    assert (result.process["ending"], result.process["ending_code"]) == (
        ("exit", status) if status >= 0 else ("signal", -status))
    assert result.judge()["paths"] == result.tree()
    assert ("exit status 7" if status >= 0 else f"signal {-status}") in result.report
    assert "Last stack" in result.report
    assert not (result.directory / "journal").exists()


@pytest.mark.parametrize("scenario", ["overflows", "handler_has_no_stack", "thread_crashes"])
def test_stack_overflow(lab, cc, scenario):
    alone = run_alone(lab, cc, scenario, preexec_fn=small_stack)
    result = lab.trace(lab.build(ENDINGS, cc), scenario, status=-signal.SIGSEGV,
                       preexec_fn=small_stack)
    assert (result.status, result.stdout) == (alone.returncode, alone.stdout)
    assert result.last_stacks()[-1].count("overflows") > 500
    assert abs(result.judge()["calls"]["overflows"] - result.calls()["overflows"]) <= 1


def test_other_threads_stop_at_a_crash(lab):
    result = lab.trace(lab.build(ENDINGS), "thread_crashes", 10**7, status=-signal.SIGSEGV,
                       throttle="off")
    assert result.tree()["crasher;work"] == 10**7
    stacks = dict(zip(result.last_stacks(), result.process["threads"]))
    assert {stack: thread["took_signal"] for stack, thread in stacks.items()} == {
        "main;thread_crashes": False, "crasher;crash": True, "bystander": False}


def test_threads_and_timers_cannot_act_while_the_result_is_written(lab):
    result = lab.trace(lab.build(ENDINGS), "leaves_threads_and_a_timer", 9 * 10**6, status=7)
    assert result.process["ending_code"] == 7


def test_siginterrupt(lab):
    assert lab.trace(lab.build(ENDINGS), "is_interrupted").stdout.startswith("handler\n")


def test_handled_and_ignored_signals_end_nothing(lab, cc):
    result = lab.trace(lab.build(ENDINGS, cc), "survives")
    assert result.stdout == "handler\n"
    result.check({"main": 1, "main;work": 1, "main;survives": 1, "main;survives;crash": 1,
                  "main;survives;work": 1})


def test_a_signal_that_was_ignored_from_the_start_stays_so(lab):
    process, result = lab.start("nohup", lab.build(ENDINGS), "waits")
    assert process.stdout.readline() == "ready\n"
    process.send_signal(signal.SIGHUP)
    process.communicate("\n")
    assert (process.returncode, result.process["ending"]) == (0, "exit")


def test_the_backtrace_of_gfortran(lab):
    result = lab.trace(lab.build("runtime/api.f90"), "crash", status=-signal.SIGSEGV)
    assert "Backtrace for this error" in result.stderr
    assert result.last_stacks() == ["main;demo;solver::step"]
    result.judge()


def test_the_core_dump_shows_the_faulting_line(lab):
    def allow_core():
        resource.setrlimit(resource.RLIMIT_CORE, (resource.getrlimit(resource.RLIMIT_CORE)[1],) * 2)

    run_alone(lab, "gcc", "crash", preexec_fn=allow_core)
    if not list(lab.directory.glob("core*")):
        pytest.skip("this machine puts no core dumps into the working directory")
    next(lab.directory.glob("core*")).unlink()
    program = lab.build(ENDINGS)
    lab.trace(program, "crash", status=-signal.SIGSEGV, preexec_fn=allow_core)
    shown = lab.run("gdb", "-batch", "-nx", "-ex", "bt 1", "-ex", "p $_siginfo.si_code", program,
                    next(lab.directory.glob("core*"))).stdout
    assert re.search(r"#0 .*crash \(\)", shown) and "*nowhere = 1" in shown and "$1 = 1" in shown


def test_a_stderr_that_nobody_reads_does_not_end_the_program(lab):
    directory, env = lab.settings({"FURROW_NONSENSE": "1"}, {})
    process = subprocess.Popen(["sh", "-c", f"read line; exec {lab.build(ENDINGS)} exits"],
                               env={**lab.env, **env}, stdin=subprocess.PIPE,
                               stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    process.stderr.close()
    process.stdin.close()
    assert process.wait() == 7
    assert (directory / "traces.otf2").exists()
