add_library(furrow_profile STATIC
  call_tree.c document.c fold.c format.c gpu.c gpu_paths.c profile.c read.c write.c)
target_link_libraries(furrow_profile PUBLIC furrow_base Dep::jsonc)
