# Only formula.c needs muparser and base/memory.h; the rest also runs inside the traced program.
add_library(furrow_metrics STATIC definition.c formula.c group.c names.c)
target_link_libraries(furrow_metrics PUBLIC furrow_config furrow_base m ${CMAKE_DL_LIBS})
target_include_directories(furrow_metrics SYSTEM PRIVATE ${MUPARSER_INCLUDE_DIRS})
if(MUPARSER_RUN_PATH)
  target_link_options(furrow_metrics INTERFACE LINKER:-rpath,${MUPARSER_RUN_PATH})
endif()

set(groups ${CMAKE_INSTALL_FULL_DATADIR}/furrow/metrics)
file(RELATIVE_PATH from_command ${CMAKE_INSTALL_FULL_BINDIR} ${groups})
file(RELATIVE_PATH from_module ${CMAKE_INSTALL_FULL_LIBDIR}/furrow ${groups})
string(REGEX MATCH "^[0-9]+" muparser_major ${MUPARSER_VERSION})
target_compile_definitions(furrow_metrics PRIVATE
  GROUPS_FROM_COMMAND="${from_command}" GROUPS_FROM_MODULE="${from_module}"
  MUPARSER_LIBRARY="libmuparser.so.${muparser_major}")

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_DATADIR}/furrow)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/share/metrics
  ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_DATADIR}/furrow/metrics SYMBOLIC)
