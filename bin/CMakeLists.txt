add_executable(furrow_command main.c arguments.c config.c counters.c dump.c info.c program.c recover.c report.c
  run.c)
set_target_properties(furrow_command PROPERTIES OUTPUT_NAME furrow)
target_include_directories(furrow_command PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(furrow_command PRIVATE
  furrow_finish furrow_report furrow_trace furrow_profile furrow_counting furrow_config_file furrow_config
  furrow_base)
target_sources(furrow_command PRIVATE
  child.c libraries.c wrap.c wrap/compiler.c wrap/job.c wrap/words.c)
target_link_libraries(furrow_command PRIVATE furrow_filter Dep::iberty)
configure_file(wrap/probe.c ${FURROW_BUILD_LIBDIR}/furrow/probe.c COPYONLY)
install(FILES wrap/probe.c DESTINATION ${CMAKE_INSTALL_LIBDIR}/furrow)
target_sources(furrow_command PRIVATE analyze.c check.c diff.c export.c timeline.c)
target_link_libraries(furrow_command PRIVATE furrow_analysis furrow_export furrow_html)
write_parts_header(${CMAKE_CURRENT_BINARY_DIR}/parts.h)

foreach(family ${FURROW_MPIS})
  string(APPEND mpi_rows "{\"${family}\", \"${MPI_${family}_title}\", ${MPI_${family}_abi_number}}, ")
endforeach()
file(RELATIVE_PATH bindir_to_libdir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH libdir_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/wrappers.h @ONLY CONTENT [[
#define BUILD_LIBDIR_TO_INCLUDEDIR "@libdir_to_includedir@"
#define BUILD_MPI_WRAPPERS @mpi_rows@
#define BUILD_BINDIR_TO_LIBDIR "@bindir_to_libdir@"
]])

add_executable(furrow_helper helper.c)
set_target_properties(furrow_helper PROPERTIES
  OUTPUT_NAME furrow-helper RUNTIME_OUTPUT_DIRECTORY ${FURROW_BUILD_LIBDIR}/furrow)
target_link_libraries(furrow_helper PRIVATE furrow_finish furrow_config_file)
install(TARGETS furrow_command)
install(TARGETS furrow_helper DESTINATION ${CMAKE_INSTALL_LIBDIR}/furrow)
