# A library that stands in front of another's functions: libfurrow-NAME, preloaded or linked.
function(furrow_wrapper_library name)
  set(target furrow-${name})
  add_library(${target} SHARED ${ARGN})
  target_compile_options(${target} PRIVATE -fno-plt)
  target_link_libraries(${target} PRIVATE furrow Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE -Wl,-z,nodelete -Wl,-z,now -Wl,--exclude-libs,ALL
    -Wl,--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/linker_symbols.map)
  set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
    LIBRARY_OUTPUT_DIRECTORY ${FURROW_BUILD_LIBDIR} INSTALL_RPATH $ORIGIN)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/wrapper.pc.in ${target}.pc @ONLY)
  set_property(GLOBAL APPEND PROPERTY FURROW_WRAPPER_LIBRARIES ${name})
  install(TARGETS ${target})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${target}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# A module that another library, such as CUDA's driver, loads by its path.
function(furrow_wrapper_module name)
  add_library(furrow_${name} MODULE ${ARGN})
  target_link_libraries(furrow_${name} PRIVATE furrow Threads::Threads)
  target_link_options(furrow_${name} PRIVATE -Wl,-z,nodelete -Wl,-z,now)
  set_target_properties(furrow_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY ${FURROW_BUILD_LIBDIR}/furrow
    INSTALL_RPATH $ORIGIN/..)
  install(TARGETS furrow_${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/furrow)
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()
