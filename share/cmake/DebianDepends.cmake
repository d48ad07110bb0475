# Read by cpack. Its own search would make hard dependencies of PAPI and CUDA, which only modules
# load, and would miss muparser, which is loaded on first use.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()

function(ask result)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${CPACK_FURROW_SCRATCH} RESULT_VARIABLE status
    OUTPUT_VARIABLE answer ERROR_VARIABLE complaint OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "A .deb must be built with the libraries of installed packages:\n${complaint}")
  endif()
  set(${result} ${answer} PARENT_SCOPE)
endfunction()

function(find_owner result library)
  file(REAL_PATH ${library} file)
  ask(line dpkg-query --search ${file})
  string(REGEX MATCH "^[^:]+" owner "${line}")
  set(${result} ${owner} PARENT_SCOPE)
endfunction()

# dpkg-shlibdeps runs only in a source package.
file(WRITE ${CPACK_FURROW_SCRATCH}/debian/control "")
# A compiler that is not Debian's may bring a libgcc_s, but the package uses the system's.
ask(architecture dpkg-architecture --query DEB_HOST_MULTIARCH)
ask(linked dpkg-shlibdeps -O -l/usr/lib/${architecture} ${CPACK_FURROW_CORE})
string(REPLACE "shlibs:Depends=" "" linked "${linked}")
list(GET CPACK_FURROW_MUPARSER 0 library)
find_owner(muparser ${library})
set(CPACK_DEBIAN_PACKAGE_DEPENDS "${linked}, ${muparser}")
if(CPACK_FURROW_PAPI)
  list(GET CPACK_FURROW_PAPI 0 library)
  find_owner(CPACK_DEBIAN_PACKAGE_RECOMMENDS ${library})
endif()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gcc | clang, pkg-config, openmpi-bin | mpich, otf2-tools, vite")
