if(OPENACC_INCLUDE_DIR)
  furrow_wrapper_module(openacc events.c)
  # Last, so that the compiler's own headers win over those beside acc_prof.h.
  target_compile_options(furrow_openacc PRIVATE -idirafter${OPENACC_INCLUDE_DIR})
endif()
