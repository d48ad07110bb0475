include(CheckLanguage)
include(Parts)

option(FURROW_FORTRAN "Build the Fortran module if there is a compiler" ON)
option(FURROW_MPI "Build the wrappers for each MPI that is found" ON)
option(FURROW_PAPI "Read counters through PAPI if it is found" ON)

find_package(PkgConfig)
if(NOT PKG_CONFIG_FOUND)
  message(FATAL_ERROR "pkg-config is missing. On Debian or Ubuntu: sudo apt-get install pkg-config")
endif()

find_package(OTF2 3.0 QUIET)
pkg_check_modules(LIBDW QUIET IMPORTED_TARGET libdw)
pkg_check_modules(JSONC QUIET IMPORTED_TARGET json-c>=0.15)
pkg_check_modules(ZLIB QUIET IMPORTED_TARGET zlib)
pkg_check_modules(CMOCKA QUIET IMPORTED_TARGET cmocka)
pkg_check_modules(MUPARSER QUIET muparser>=2.2)
if(FURROW_PAPI)
  pkg_check_modules(PAPI QUIET IMPORTED_TARGET papi>=6)
else()
  set(PAPI_FOUND FALSE)
endif()
find_library(IBERTY_LIBRARY iberty)
if(FURROW_MPI)
  include(${PROJECT_SOURCE_DIR}/wrappers/mpi/Find.cmake)
endif()
include(${PROJECT_SOURCE_DIR}/wrappers/cuda/Find.cmake)

# check_language() remembers a failure, which would hide a compiler that is installed later.
if(NOT CMAKE_Fortran_COMPILER)
  unset(CMAKE_Fortran_COMPILER CACHE)
endif()
if(FURROW_FORTRAN)
  check_language(Fortran)
endif()
if(FURROW_FORTRAN AND CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  set(FORTRAN_FOUND TRUE)
endif()

furrow_part("Traces (OTF2 3.0 or later)" OTF2_FOUND "OTF2 ${OTF2_VERSION}" libopen-trace-format2-dev REQUIRED)
furrow_part("Function names and lines" LIBDW_FOUND "libdw ${LIBDW_VERSION}" libdw-dev REQUIRED)
furrow_part("C++ demangling" IBERTY_LIBRARY libiberty libiberty-dev REQUIRED)
furrow_part("Settings files and profiles" JSONC_FOUND "json-c ${JSONC_VERSION}" libjson-c-dev REQUIRED)
furrow_part("Derived metrics" MUPARSER_FOUND "muparser ${MUPARSER_VERSION}" libmuparser-dev REQUIRED)
furrow_part("Compressed exports" ZLIB_FOUND "zlib ${ZLIB_VERSION}" zlib1g-dev REQUIRED)
furrow_part("PAPI counters" PAPI_FOUND "PAPI ${PAPI_VERSION}" libpapi-dev OPTION FURROW_PAPI)
furrow_part("Fortran module" FORTRAN_FOUND
  "${CMAKE_Fortran_COMPILER_ID} ${CMAKE_Fortran_COMPILER_VERSION}" gfortran OPTION FURROW_FORTRAN)
furrow_part("MPI: Open MPI" MPI_openmpi_title "${MPI_openmpi_title}" "libopenmpi-dev python3"
  OPTION FURROW_MPI)
furrow_part("MPI: MPICH and its kin" MPI_mpich_title "${MPI_mpich_title}" "libmpich-dev python3"
  OPTION FURROW_MPI)
if(MPI_other_title)
  furrow_part("MPI: another" MPI_other_title "${MPI_other_title}" "")
endif()
furrow_part("CUDA and NVTX" CUDA_TITLE "${CUDA_TITLE}" "the CUDA toolkit, 12 or later,"
  OPTION FURROW_CUDA)
furrow_part("OpenACC" OPENACC_INCLUDE_DIR "acc_prof.h" gcc)
require_parts()

# Libraries from other prefixes are found without LD_LIBRARY_PATH. muparser is not linked, but
# loaded on first use.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
list(GET MUPARSER_LINK_LIBRARIES 0 muparser_library)
get_filename_component(muparser_directory ${muparser_library} DIRECTORY)
if(NOT muparser_directory IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
  set(MUPARSER_RUN_PATH ${muparser_directory})
endif()

add_library(Dep::jsonc ALIAS PkgConfig::JSONC)
add_library(Dep::libdw ALIAS PkgConfig::LIBDW)

add_library(Dep::iberty INTERFACE IMPORTED)
target_link_libraries(Dep::iberty INTERFACE ${IBERTY_LIBRARY})

add_library(Dep::otf2 INTERFACE IMPORTED)
target_include_directories(Dep::otf2 INTERFACE ${OTF2_INCLUDE_DIR})
target_link_libraries(Dep::otf2 INTERFACE ${OTF2_LIBRARY} m Threads::Threads)
