"""an Eigen sparse solve and stb image coding, with every call recorded"""
from table import Row


def measure(bench):
    workloads = [
        ("Eigen, conjugate gradients", "eigen_solve.cpp", 40, "eigen3"),
        ("stb, PNG and JPEG", "stb_coding.c", 1024, "stb"),
    ]
    for title, source, size, package in workloads:
        flags = bench.tool("pkg-config", "--cflags", package).split()
        contenders, calls = bench.contenders(source, [size], ["plain", "furrow", "uftrace"], flags)
        plain, furrow, uftrace = (figures["wall_ms"] for figures in bench.race(contenders).values())
        what = f"{title}, {calls / 1e6:.0f} million calls: whole process"
        yield Row(what, furrow, "ms", "uftrace", uftrace)
        yield Row(what, furrow, "ms", "not instrumented", plain)
