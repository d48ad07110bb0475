furrow_wrapper_library(openmp constructs.c gomp.c gomp_runtime.c gomp_tasks.c)
# What is only passed on must be a tail call, or LLVM's runtime would take the wrapper for the caller.
set_source_files_properties(gomp.c gomp_tasks.c PROPERTIES COMPILE_OPTIONS -O2)
if(OMPT_INCLUDE_DIR)
  target_sources(furrow-openmp PRIVATE ompt.c)
  # Last, so that the compiler's own headers win over those beside omp-tools.h.
  target_compile_options(furrow-openmp PRIVATE -idirafter${OMPT_INCLUDE_DIR})
endif()
