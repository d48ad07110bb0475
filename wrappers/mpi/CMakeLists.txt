# One library for each MPI that Find.cmake has found. None is linked with its MPI: see library.h.
set(sources arguments.c call.c clocks.c collectives.c communicators.c completion.c files.c groups.c
  library.c lifecycle.c map.c one_sided.c point_to_point.c requests.c team.c)

foreach(family ${FURROW_MPIS})
  set(target furrow-mpi-${family})
  set(title ${MPI_${family}_title})
  set(entries ${CMAKE_CURRENT_BINARY_DIR}/entries_${family}.c)
  add_custom_command(OUTPUT ${entries}
    COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${entries}
      ${MPI_${family}_compiler} ${CMAKE_NM} ${MPI_${family}_libraries}
    DEPENDS generate.py meanings.py interface.h ${MPI_${family}_libraries} VERBATIM)
  # Thousands of functions that only pass on their arguments gain nothing from more.
  set_source_files_properties(${entries} PROPERTIES COMPILE_OPTIONS "-O1;-g0;-fno-lto")

  add_library(${target} SHARED ${sources} ${entries})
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
