#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ProfileSection.hpp>

#include <cstdio>

static void compute()
{
    const int size = 1000;
    const Kokkos::View<double *> from("from", size), to("to", size);
    Kokkos::Profiling::pushRegion("solve");
    for (int step = 0; step < 3; step++)
        Kokkos::parallel_for("fill", size, KOKKOS_LAMBDA(int i) { from(i) = i; });
    Kokkos::deep_copy(to, from);
    Kokkos::Profiling::popRegion();

    Kokkos::Profiling::ProfilingSection section("results");
    double sum = 0;
    Kokkos::Profiling::pushRegion("setup");
    section.start();
    Kokkos::Profiling::popRegion();
    Kokkos::parallel_reduce(
        "sum, \"all\"", size, KOKKOS_LAMBDA(int i, double &part) { part += to(i); }, sum);
    section.stop();
    Kokkos::Profiling::markEvent("done");
    std::printf("%.0f\n", sum);
}

int main(int argc, char **argv) // NOLINT(bugprone-exception-escape)
{
    const Kokkos::ScopeGuard guard(argc, argv);
    compute();
}
