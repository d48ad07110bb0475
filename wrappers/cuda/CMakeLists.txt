if(CUDA_TITLE)
  furrow_wrapper_module(cuda
    buffers.c calls.c clock.c cover.c devices.c injection.c notes.c origins.c records.c streams.c)
  target_include_directories(furrow_cuda SYSTEM PRIVATE ${CUPTI_INCLUDE_DIR} ${CUDA_INCLUDE_DIR})
  target_link_libraries(furrow_cuda PRIVATE ${CUPTI_LIBRARY})

  furrow_wrapper_module(nvtx nvtx.c nvtx_names.c nvtx_ranges.c)
  target_include_directories(furrow_nvtx SYSTEM PRIVATE ${NVTX_INCLUDE_DIR})
endif()
