find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(JSONC REQUIRED IMPORTED_TARGET json-c)
pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw)
add_library(Dep::jsonc ALIAS PkgConfig::JSONC)
add_library(Dep::libdw ALIAS PkgConfig::LIBDW)

find_library(IBERTY_LIBRARY iberty REQUIRED)
add_library(Dep::iberty INTERFACE IMPORTED)
target_link_libraries(Dep::iberty INTERFACE ${IBERTY_LIBRARY})

# The archive writes events faster than the shared library, whose inner calls go through the PLT.
find_library(OTF2_LIBRARY NAMES libopen-trace-format2.a libotf2.a REQUIRED)
add_library(Dep::otf2 INTERFACE IMPORTED)
target_link_libraries(Dep::otf2 INTERFACE ${OTF2_LIBRARY} m Threads::Threads)
