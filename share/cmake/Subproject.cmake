# Furrow inside another project, by FetchContent or add_subdirectory(). It is built and installed
# apart, while that project is configured, and then found as usual. So `furrow wrap` is there to
# choose the flags, and no flag, build type, cache entry, target or test passes either way.

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
  message(FATAL_ERROR "As a subproject, Furrow must be able to run here. Cross-compile it apart, "
    "as its docs/install.md shows, and link with pkg-config.")
endif()

set(build ${CMAKE_CURRENT_BINARY_DIR}/build)
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/install)
if(NOT CMAKE_INSTALL_LIBDIR OR IS_ABSOLUTE "${CMAKE_INSTALL_LIBDIR}")
  set(CMAKE_INSTALL_LIBDIR lib)
endif()

set(shared CMAKE_INSTALL_LIBDIR CMAKE_MAKE_PROGRAM CMAKE_PREFIX_PATH CMAKE_Fortran_COMPILER
  MPI_C_COMPILER MPI_Fortran_COMPILER CUDAToolkit_ROOT
  FURROW_CUDA FURROW_FORTRAN FURROW_MPI FURROW_PAPI)
if(CMAKE_C_COMPILER_ID MATCHES "^(GNU|Clang)$")
  list(APPEND shared CMAKE_C_COMPILER)
endif()
set(settings "")
foreach(name ${shared})
  if(DEFINED ${name} AND NOT ${name} MATCHES "NOTFOUND$")
    string(APPEND settings "set(${name} [==[${${name}}]==] CACHE STRING \"\" FORCE)\n")
  endif()
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/settings.cmake "${settings}")

function(_furrow_run_cmake)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env --unset=CC --unset=CFLAGS --unset=FFLAGS
      --unset=LDFLAGS --unset=DESTDIR --unset=MAKEFLAGS ${CMAKE_COMMAND} ${ARGN}
    OUTPUT_VARIABLE output ERROR_VARIABLE output RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message("${output}")
    message(FATAL_ERROR "Furrow could not be built, for the reason above")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

string(REPLACE " Multi-Config" "" generator ${CMAKE_GENERATOR})
_furrow_run_cmake(-S ${CMAKE_CURRENT_SOURCE_DIR} -B ${build} -G ${generator}
  -C ${CMAKE_CURRENT_BINARY_DIR}/settings.cmake -DCMAKE_BUILD_TYPE=RelWithDebInfo
  -DCMAKE_INSTALL_PREFIX=${prefix} -DBUILD_TESTING=OFF ${FURROW_CMAKE_ARGS})
string(REGEX MATCH "Furrow [0-9][^\n]*(\n  [^\n]*)+" parts "${output}")
message(STATUS "Building ${parts}")

set(jobs $ENV{CMAKE_BUILD_PARALLEL_LEVEL})
if(NOT jobs)
  cmake_host_system_information(RESULT jobs QUERY NUMBER_OF_LOGICAL_CORES)
endif()
_furrow_run_cmake(--build ${build} --parallel ${jobs} --target install)

set(_furrow_visibility GLOBAL)
include(${prefix}/${CMAKE_INSTALL_LIBDIR}/cmake/Furrow/FurrowConfig.cmake)

# The project's installed programs need Furrow, like any other shared library that it fetches.
install(DIRECTORY ${prefix}/ DESTINATION . USE_SOURCE_PERMISSIONS COMPONENT Furrow)
