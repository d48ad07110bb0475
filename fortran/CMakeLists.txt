add_library(furrow_fortran STATIC furrow.F90)
set_target_properties(furrow_fortran PROPERTIES
  Fortran_MODULE_DIRECTORY ${PROJECT_BINARY_DIR}/include
  ARCHIVE_OUTPUT_DIRECTORY ${FURROW_BUILD_LIBDIR})
