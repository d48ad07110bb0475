from pathlib import Path

from spack_repo.builtin.build_systems.cmake import CMakePackage

from spack.package import conflicts, depends_on, license, requires, variant, version


class Furrow(CMakePackage):
    """Traces C, C++ and Fortran programs, with their threads, MPI, CUDA and hardware counters,
    to OTF2. It needs no tuning, and its result survives a crash."""

    # The checkout that holds this recipe.
    git = Path(__file__).resolve().parents[6].as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("fortran", default=True, description="Build the Fortran module")
    variant("mpi", default=True, description="Record MPI calls and messages")
    variant("papi", default=True, description="Read hardware counters through PAPI")
    variant("cuda", default=False, description="Record CUDA calls, kernels and NVTX ranges")

    requires("platform=linux")
    requires("target=x86_64:", "target=aarch64:", policy="one_of")
    conflicts("%gcc@:15")
    conflicts("%clang@:21")

    depends_on("c", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@4.4:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("python@3.9:", type="build", when="+mpi")

    depends_on("otf2@3:")
    depends_on("elfutils")
    depends_on("libiberty+pic")
    depends_on("json-c@0.15:")
    depends_on("muparser@2.3:+shared~wide_char build_system=cmake")
    depends_on("zlib-api")
    depends_on("mpi", when="+mpi")
    depends_on("papi@6:+shared", when="+papi")
    depends_on("cuda@12:", when="+cuda")

    def cmake_args(self):
        arguments = [self.define("BUILD_TESTING", False)]
        for part in "fortran", "mpi", "papi", "cuda":
            arguments.append(self.define_from_variant(f"FURROW_{part.upper()}", part))
        if self.spec.satisfies("+mpi"):
            arguments.append(self.define("MPI_C_COMPILER", self.spec["mpi"].mpicc))
        if self.spec.satisfies("+cuda"):
            arguments.append(self.define("CUDAToolkit_ROOT", self.spec["cuda"].prefix))
        return arguments
