add_library(furrow_analysis STATIC
  finding.c)
target_link_libraries(furrow_analysis PUBLIC furrow_trace furrow_profile)
