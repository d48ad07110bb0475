include(CheckLanguage)
include(Parts)

find_package(Threads REQUIRED)
find_package(PkgConfig)
if(NOT PKG_CONFIG_FOUND)
  message(FATAL_ERROR "pkg-config is missing. On Debian or Ubuntu: sudo apt-get install pkg-config")
endif()

find_package(OTF2 3.0 QUIET)
pkg_check_modules(LIBDW QUIET IMPORTED_TARGET libdw)
pkg_check_modules(JSONC QUIET IMPORTED_TARGET json-c>=0.15)
pkg_check_modules(CMOCKA QUIET IMPORTED_TARGET cmocka)
pkg_check_modules(MUPARSER QUIET muparser>=2.2)
pkg_check_modules(PAPI QUIET IMPORTED_TARGET papi>=6)
find_library(IBERTY_LIBRARY iberty)

# check_language() remembers a failure, which would hide a compiler that is installed later.
if(NOT CMAKE_Fortran_COMPILER)
  unset(CMAKE_Fortran_COMPILER CACHE)
endif()
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
endif()

furrow_part("Traces (OTF2 3.0 or later)" OTF2_FOUND "OTF2 ${OTF2_VERSION}" libopen-trace-format2-dev REQUIRED)
furrow_part("Function names and lines" LIBDW_FOUND "libdw ${LIBDW_VERSION}" libdw-dev REQUIRED)
furrow_part("C++ demangling" IBERTY_LIBRARY libiberty libiberty-dev REQUIRED)
furrow_part("Settings files and profiles" JSONC_FOUND "json-c ${JSONC_VERSION}" libjson-c-dev REQUIRED)
furrow_part("Derived metrics" MUPARSER_FOUND "muparser ${MUPARSER_VERSION}" libmuparser-dev REQUIRED)
furrow_part("PAPI counters" PAPI_FOUND "PAPI ${PAPI_VERSION}" libpapi-dev)
furrow_part("Fortran module" CMAKE_Fortran_COMPILER
  "${CMAKE_Fortran_COMPILER_ID} ${CMAKE_Fortran_COMPILER_VERSION}" gfortran)
require_parts()

add_library(Dep::jsonc ALIAS PkgConfig::JSONC)
add_library(Dep::libdw ALIAS PkgConfig::LIBDW)

add_library(Dep::iberty INTERFACE IMPORTED)
target_link_libraries(Dep::iberty INTERFACE ${IBERTY_LIBRARY})

add_library(Dep::otf2 INTERFACE IMPORTED)
target_include_directories(Dep::otf2 INTERFACE ${OTF2_INCLUDE_DIR})
target_link_libraries(Dep::otf2 INTERFACE ${OTF2_LIBRARY} m Threads::Threads)
