# What the module and `furrow counters` share. It runs inside the traced program.
add_library(furrow_counting STATIC plan.c rusage.c)
target_link_libraries(furrow_counting PUBLIC furrow_metrics Threads::Threads)

add_library(furrow_counters MODULE module.c)
target_link_libraries(furrow_counters PRIVATE furrow_counting)
target_link_options(furrow_counters PRIVATE -Wl,--exclude-libs,ALL -Wl,-z,now)
set_target_properties(furrow_counters PROPERTIES
  PREFIX "" OUTPUT_NAME counters LIBRARY_OUTPUT_DIRECTORY ${FURROW_BUILD_LIBDIR}/furrow)
install(TARGETS furrow_counters DESTINATION ${CMAKE_INSTALL_LIBDIR}/furrow)

if(NOT PAPI_FOUND)
  target_sources(furrow_counting PRIVATE no_papi.c)
  return()
endif()

# A sanitizer's runtime cannot be loaded a second time, into PAPI's namespace.
add_library(furrow_private_papi MODULE private_papi.c)
target_link_libraries(furrow_private_papi PRIVATE PkgConfig::PAPI ${CMAKE_DL_LIBS})
target_compile_options(furrow_private_papi PRIVATE -fno-sanitize=all)
target_link_options(furrow_private_papi PRIVATE -fno-sanitize=all)
set_target_properties(furrow_private_papi PROPERTIES PREFIX "" OUTPUT_NAME papi
  LIBRARY_OUTPUT_DIRECTORY ${FURROW_BUILD_LIBDIR}/furrow)
install(TARGETS furrow_private_papi DESTINATION ${CMAKE_INSTALL_LIBDIR}/furrow)

file(RELATIVE_PATH from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/furrow)
target_sources(furrow_counting PRIVATE catalogue.c event_set.c library.c trial.c)
target_include_directories(furrow_counting SYSTEM PRIVATE ${PAPI_INCLUDE_DIRS})
target_compile_definitions(furrow_counting PRIVATE MODULES_FROM_COMMAND="${from_command}")
add_dependencies(furrow_counting furrow_private_papi)
