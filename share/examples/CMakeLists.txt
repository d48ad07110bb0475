# The examples as a project of their own:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 4.4)
project(FurrowExamples LANGUAGES C CXX)
set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 23)

find_package(Furrow REQUIRED)
find_package(Threads REQUIRED)

add_executable(heat heat.c)
furrow_instrument(heat)

add_executable(heat-static heat.c)
furrow_instrument(heat-static STATIC)

add_executable(primes primes.cpp)
target_link_libraries(primes Furrow::furrow Threads::Threads)

if(TARGET Furrow::fortran)
  enable_language(Fortran)
  add_executable(integral integral.f90)
  furrow_instrument(integral)
endif()

find_package(OpenMP QUIET COMPONENTS C)
if(OpenMP_C_FOUND)
  add_executable(mandelbrot mandelbrot.c)
  target_link_libraries(mandelbrot Furrow::openmp OpenMP::OpenMP_C)
  furrow_instrument(mandelbrot)
endif()

find_package(MPI QUIET COMPONENTS C)
if(MPI_C_FOUND AND TARGET Furrow::mpi)
  add_executable(halo halo.c)
  target_link_libraries(halo MPI::MPI_C Furrow::mpi)
  furrow_instrument(halo)
endif()
