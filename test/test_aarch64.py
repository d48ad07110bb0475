"""The runtime, cross-compiled for AArch64, passes the stack tests under qemu-user."""
import platform
import shutil
import subprocess

import pytest

import test_stack
from lab import TESTS, Lab, write_script

TARGET = "aarch64-linux-gnu"
COMPILERS = ["gcc", "clang"]
CLOCK_SOURCE = "sys/devices/system/clocksource/clocksource0/current_clocksource"
LEFT_OUT = [
    "test_the_stack_after_an_exception",  # the runtime alone knows no names
    "test_recursion_a_million_deep",  # qemu does not fit under its limit on memory
    "test_more_call_paths_than_the_limit",  # slow, and the same on any processor
]

pytestmark = [
    pytest.mark.skipif(platform.machine() == "aarch64", reason="test_stack.py runs natively here"),
    pytest.mark.skipif(not all(map(shutil.which, [f"{TARGET}-g++", "qemu-aarch64"])),
                       reason=f"needs g++-{TARGET} and qemu-user")]


@pytest.fixture(scope="module")
def cross(tmp_path_factory):
    """The runtime's prefix. It also holds cross compilers under the native ones' names, and is
    the root in which qemu looks first for any file."""
    prefix = tmp_path_factory.mktemp("aarch64")
    for arguments in (["-S", TESTS.parent, "-B", "build", "-DFURROW_RUNTIME_ONLY=ON",
                       "-DFURROW_WERROR=ON", "-DCMAKE_SYSTEM_NAME=Linux",
                       "-DCMAKE_SYSTEM_PROCESSOR=aarch64", "-DCMAKE_C_COMPILER=clang-22",
                       f"-DCMAKE_C_COMPILER_TARGET={TARGET}", f"-DCMAKE_LINKER={TARGET}-ld",
                       f"-DCMAKE_OBJCOPY={TARGET}-objcopy",
                       f"-DCMAKE_INSTALL_PREFIX={prefix}/furrow"],
                      ["--build", "build", "--parallel", "2", "--target", "install"]):
        subprocess.run(["cmake", *arguments], cwd=prefix, check=True)
    for name in "gcc", "g++", "clang", "clang++":
        compiler = (f"{shutil.which(name)} --target={TARGET}" if "clang" in name
                    else f"{TARGET}-{name}")
        # An emulated signal handler takes longer than the timer's usual period.
        write_script(prefix / "compilers" / name, f'exec {compiler} -DTIMER_MICROSECONDS=3000 "$@"')
    (prefix / "lib").symlink_to(f"/usr/{TARGET}/lib")
    (prefix / CLOCK_SOURCE).parent.mkdir(parents=True)
    (prefix / CLOCK_SOURCE).write_text("arch_sys_counter\n")
    return prefix


class EmulatedLab(Lab):
    def __init__(self, native, cross, directory):
        super().__init__(cross / "furrow", cross, directory)
        self.env["PATH"] = f"{cross}/compilers:{native}/bin:{self.env['PATH']}"
        self.env["QEMU_LD_PREFIX"] = str(cross)

    def trace(self, *command, **options):
        """The runtime alone leaves its journal, which the native command finishes."""
        result = super().trace("qemu-aarch64", *command, **options)
        self.furrow("recover", result.directory)
        return result


@pytest.fixture
def lab(prefix, cross, tmp_path):
    lab = EmulatedLab(prefix, cross, tmp_path)
    yield lab
    lab.close()


globals().update({name: test for name, test in vars(test_stack).items()
                  if name.startswith("test_") and name not in LEFT_OUT})


@pytest.mark.parametrize("cpu_clock", ["true", "false"])
def test_both_clocks_tell_the_time(lab, cpu_clock):
    """qemu logs the instructions that it translates, and so shows which clock was read."""
    result = lab.trace("-d", "in_asm", "-D", "log", lab.build(test_stack.STACK),
                       "sleeps_after_jump", cpu_clock=cpu_clock)
    assert ("cntvct_el0" in (lab.directory / "log").read_text()) == (cpu_clock == "true")
    assert 199e6 <= result.tree("total_ns")["main"] <= result.process["wall_ns"]
