cmake_minimum_required(VERSION 3.18)
project(Furrow VERSION 0.2.0 LANGUAGES C)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/share/cmake)
include(GNUInstallDirs)
include(BuildSettings)
include(Dependencies)

foreach(part base config filter metrics counters journal symbols profile trace analysis report export html finish runtime)
  add_subdirectory(lib/${part})
endforeach()
add_subdirectory(wrappers)
add_subdirectory(bin)
if(CMAKE_Fortran_COMPILER)
  add_subdirectory(fortran)
endif()

enable_testing()
add_subdirectory(test)

include(Install)
print_parts()
