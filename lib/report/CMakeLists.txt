add_library(furrow_report STATIC
  arrange.c balance.c calls.c csv.c dump.c dump_line.c filter.c fit.c gpu.c gpu_advice.c
  gpu_paths.c json.c labels.c messages.c paths.c quantities.c report.c selection.c sheet.c sites.c
  spread.c stacks.c summary.c table.c text.c text_sheet.c)
target_sources(furrow_report PRIVATE diff.c diff_changes.c diff_data.c diff_text.c)
target_link_libraries(furrow_report PUBLIC furrow_analysis furrow_trace furrow_profile furrow_metrics)
