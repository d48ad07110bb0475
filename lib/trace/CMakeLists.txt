add_library(furrow_trace STATIC errors.c)
target_link_libraries(furrow_trace PUBLIC furrow_profile Dep::otf2)
