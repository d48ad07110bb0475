# The installed files find each other by relative paths, so an installation can be moved.
include(CMakePackageConfigHelpers)

set(libdir ${CMAKE_INSTALL_LIBDIR})
install(FILES include/furrow.h fortran/furrow.F90 TYPE INCLUDE)
install(DIRECTORY share/metrics DESTINATION ${CMAKE_INSTALL_DATADIR}/furrow)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
# Where the pages' links expect them.
install(DIRECTORY share/examples DESTINATION ${CMAKE_INSTALL_DOCDIR}/share)

if(TARGET furrow_fortran)
  install(TARGETS furrow_fortran)
  install(FILES ${PROJECT_BINARY_DIR}/include/furrow.mod TYPE INCLUDE)
  # pkg-config drops -I/usr/include, where Fortran compilers do not look by themselves.
  install(FILES ${PROJECT_BINARY_DIR}/include/furrow.mod DESTINATION ${libdir}/furrow/fortran)
  set(fortran_cflags [[ -I${libdir}/furrow/fortran]])
  set(fortran_libs " -lfurrow_fortran")
endif()

file(RELATIVE_PATH libdir_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH libdir_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH libdir_to_bindir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR})
get_property(wrapper_libraries GLOBAL PROPERTY FURROW_WRAPPER_LIBRARIES)
set(generated ${PROJECT_BINARY_DIR}/package)
configure_file(share/cmake/furrow.pc.in ${generated}/furrow.pc @ONLY)
configure_file(share/cmake/FurrowConfig.cmake.in ${generated}/FurrowConfig.cmake @ONLY)
write_basic_package_version_file(${generated}/FurrowConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES ${generated}/furrow.pc DESTINATION ${libdir}/pkgconfig)
install(FILES ${generated}/FurrowConfig.cmake ${generated}/FurrowConfigVersion.cmake
  DESTINATION ${libdir}/cmake/Furrow)

set(modulefiles ${CMAKE_INSTALL_DATADIR}/furrow/modulefiles/furrow)
file(RELATIVE_PATH modulefile_to_prefix ${CMAKE_INSTALL_PREFIX}/${modulefiles} ${CMAKE_INSTALL_PREFIX})
configure_file(share/modules/furrow.in ${generated}/modulefile @ONLY)
install(FILES ${generated}/modulefile DESTINATION ${modulefiles} RENAME ${PROJECT_VERSION})
