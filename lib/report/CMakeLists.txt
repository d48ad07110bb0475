add_library(furrow_report STATIC
  arrange.c csv.c dump.c dump_line.c fit.c json.c labels.c report.c selection.c
  stacks.c summary.c table.c text.c)
target_link_libraries(furrow_report PUBLIC furrow_trace furrow_profile)
