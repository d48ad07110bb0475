add_library(furrow_trace STATIC
  communicators.c definitions.c errors.c events.c framing.c io_tallies.c matching.c merge.c progress.c queues.c
  spool.c tallies.c to_profile.c trace.c traffic.c words.c)
target_link_libraries(furrow_trace PUBLIC furrow_profile Dep::otf2)
