furrow_wrapper_module(kokkos tool.c)
