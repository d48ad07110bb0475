add_library(furrow_finish STATIC
  announce.c archive.c assemble.c call_tree.c conversion.c definer.c definitions.c events.c
  finish.c gpu_definitions.c gpu_events.c gpu_profile.c groups.c id_maps.c measures.c mirror.c
  mpi_definitions.c mpi_events.c part.c part_file.c regions.c run.c summary.c survey.c tallies.c
  timeline.c window.c write_behind.c)
target_link_libraries(furrow_finish
  PUBLIC furrow_journal furrow_profile furrow_report furrow_symbols furrow_trace Dep::otf2)
target_link_options(furrow_finish INTERFACE
  -Wl,--wrap=fwrite,--wrap=fclose,--undefined=__wrap_fwrite)
