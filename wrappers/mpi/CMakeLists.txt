# One library for each MPI that Find.cmake has found. None is linked with its MPI: see library.h.
# The sources that are missing here are included by the file of the busiest entry points.
set(sources call.c clocks.c collectives.c communicators.c files.c groups.c library.c lifecycle.c
  one_sided.c team.c)

foreach(family ${FURROW_MPIS})
  set(target furrow-mpi-${family})
  set(title ${MPI_${family}_title})
  set(entries ${CMAKE_CURRENT_BINARY_DIR}/entries_${family}.c)
  set(busiest ${CMAKE_CURRENT_BINARY_DIR}/busiest_${family}.c)
  add_custom_command(OUTPUT ${entries} ${busiest}
    COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${entries} ${busiest}
      ${MPI_${family}_compiler} ${CMAKE_NM} ${MPI_${family}_libraries}
    DEPENDS generate.py meanings.py interface.h ${MPI_${family}_libraries} VERBATIM)
  # Thousands of functions that only pass on their arguments gain nothing from more.
  set_source_files_properties(${entries} PROPERTIES COMPILE_OPTIONS "-O1;-g0")

  add_library(${target} SHARED ${sources} ${entries} ${busiest})
  target_include_directories(${target} PRIVATE .)
  target_include_directories(${target} SYSTEM PRIVATE ${MPI_${family}_include_directory})
  target_compile_definitions(${target} PRIVATE
    MPI_FAMILY="${family}" MPI_TITLE="${title}" MPI_ABI_NUMBER=${MPI_${family}_abi_number})
  target_compile_options(${target} PRIVATE -fno-plt -fno-tree-vectorize -fno-tree-slp-vectorize)
  target_link_libraries(${target} PRIVATE furrow Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE -Wl,-z,nodelete)
  set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
    LIBRARY_OUTPUT_DIRECTORY ${FURROW_BUILD_LIBDIR} INSTALL_RPATH $ORIGIN)

  configure_file(furrow-mpi.pc.in ${target}.pc @ONLY)
  install(TARGETS ${target})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${target}.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()

if(FURROW_MPIS)
  list(GET FURROW_MPIS 0 default)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/furrow-mpi-${default}.pc RENAME furrow-mpi.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
