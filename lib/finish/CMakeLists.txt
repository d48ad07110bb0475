file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(furrow_finish STATIC ${sources})
target_link_libraries(furrow_finish
  PUBLIC furrow_journal furrow_profile furrow_report furrow_symbols furrow_trace Dep::otf2)
target_link_options(furrow_finish INTERFACE
  -Wl,--wrap=fwrite,--wrap=fclose,--undefined=__wrap_fwrite)
