add_library(furrow_trace STATIC
  definitions.c errors.c events.c framing.c to_profile.c trace.c words.c)
target_link_libraries(furrow_trace PUBLIC furrow_profile Dep::otf2)
