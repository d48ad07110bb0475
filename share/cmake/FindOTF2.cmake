# Finds libotf2 through pkg-config, or else otf2-config.
# Sets OTF2_FOUND, OTF2_VERSION, OTF2_INCLUDE_DIR and OTF2_LIBRARY.
pkg_check_modules(OTF2_PC QUIET otf2)
set(include_hints ${OTF2_PC_INCLUDE_DIRS})
set(library_hints ${OTF2_PC_LIBRARY_DIRS})
if(NOT OTF2_PC_FOUND)
  find_program(OTF2_CONFIG otf2-config)
  if(OTF2_CONFIG)
    execute_process(COMMAND ${OTF2_CONFIG} --cflags OUTPUT_VARIABLE cflags)
    execute_process(COMMAND ${OTF2_CONFIG} --ldflags OUTPUT_VARIABLE ldflags)
    string(REGEX MATCHALL "-I/[^ \n]+" include_hints "${cflags}")
    string(REGEX MATCHALL "-L/[^ \n]+" library_hints "${ldflags}")
    list(TRANSFORM include_hints REPLACE "^-I" "")
    list(TRANSFORM library_hints REPLACE "^-L" "")
  endif()
endif()

find_path(OTF2_INCLUDE_DIR otf2/otf2.h HINTS ${include_hints})
# The archive writes events faster than the shared library, whose inner calls go through the PLT.
# Going by directory keeps a system archive from being paired with another prefix's headers.
find_library(OTF2_LIBRARY NAMES libopen-trace-format2.a libotf2.a open-trace-format2 otf2
  NAMES_PER_DIR HINTS ${library_hints})

if(OTF2_INCLUDE_DIR)
  file(STRINGS ${OTF2_INCLUDE_DIR}/otf2/OTF2_GeneralDefinitions.h line REGEX "define OTF2_VERSION +\"")
  string(REGEX MATCH "[0-9]+\\.[0-9.]+" OTF2_VERSION "${line}")
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(OTF2
  REQUIRED_VARS OTF2_LIBRARY OTF2_INCLUDE_DIR VERSION_VAR OTF2_VERSION)
