add_library(furrow_finish STATIC
  announce.c archive.c assemble.c call_tree.c definitions.c events.c finish.c merge.c mirror.c
  part.c regions.c run.c summary.c survey.c timeline.c window.c)
target_link_libraries(furrow_finish
  PUBLIC furrow_journal furrow_profile furrow_report furrow_symbols furrow_trace Dep::otf2)
