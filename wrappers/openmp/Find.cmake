# The header lies among clang's own, where another compiler finds it only with help.
file(GLOB clang_include_directories
  /usr/lib/llvm-*/lib/clang/*/include /usr/lib/clang/*/include /usr/lib64/clang/*/include)
find_path(OMPT_INCLUDE_DIR omp-tools.h HINTS ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES}
  PATHS ${clang_include_directories})
