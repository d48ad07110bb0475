add_library(furrow_analysis STATIC
  analysis.c check.c check_events.c check_traffic.c clocks.c finding.c gpu_advice.c gpu_flaws.c
  json.c losses.c paths.c places.c replay.c scaling.c tally.c text.c verdict.c waits.c)
target_link_libraries(furrow_analysis PUBLIC furrow_trace furrow_profile)
