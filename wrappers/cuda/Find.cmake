# CUPTI lies in the toolkit's own directories or in extras/CUPTI. CUDAToolkit_ROOT picks a toolkit.
find_program(CUDA_NVCC nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_HOME
  ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
set(cuda_roots ${CUDAToolkit_ROOT})
if(CUDA_NVCC)
  file(REAL_PATH ${CUDA_NVCC} nvcc)
  cmake_path(SET cuda_root NORMALIZE ${nvcc}/../..)
  list(APPEND cuda_roots ${cuda_root})
endif()
find_path(CUDA_INCLUDE_DIR cuda.h HINTS ${cuda_roots} PATH_SUFFIXES include)
find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${cuda_roots} PATH_SUFFIXES include)
find_path(CUPTI_INCLUDE_DIR cupti.h HINTS ${cuda_roots} PATH_SUFFIXES include extras/CUPTI/include)
find_library(CUPTI_LIBRARY cupti HINTS ${cuda_roots} PATH_SUFFIXES lib64 lib extras/CUPTI/lib64)

option(FURROW_CUDA "Build the CUDA and NVTX modules if there is a toolkit" ON)
if(FURROW_CUDA AND CUDA_INCLUDE_DIR AND NVTX_INCLUDE_DIR AND CUPTI_INCLUDE_DIR AND CUPTI_LIBRARY)
  file(STRINGS ${CUDA_INCLUDE_DIR}/cuda.h cuda_version REGEX "^#define CUDA_VERSION ")
  string(REGEX MATCH "[0-9]+" cuda_version "${cuda_version}")
  math(EXPR cuda_major "${cuda_version} / 1000")
  math(EXPR cuda_minor "${cuda_version} % 1000 / 10")
  if(cuda_major GREATER_EQUAL 12)
    set(CUDA_TITLE "CUPTI of CUDA ${cuda_major}.${cuda_minor}")
  endif()
endif()

# The header is gcc's own, which another compiler finds only with help.
find_program(GCC_FOR_OPENACC gcc)
if(GCC_FOR_OPENACC)
  execute_process(COMMAND ${GCC_FOR_OPENACC} -print-file-name=include
    OUTPUT_VARIABLE gcc_include_directory OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_path(OPENACC_INCLUDE_DIR acc_prof.h HINTS ${gcc_include_directory})
