# Takes Furrow from REPOSITORY, and fails if that changes anything of its own.
cmake_minimum_required(VERSION 4.4)
project(Parent LANGUAGES C)
include(FetchContent)
enable_testing()

# Furrow would not build with this definition, nor beside this target.
add_compile_definitions(thread=0)
add_custom_target(furrow)

function(describe_settings result)
  get_cmake_property(names VARIABLES)
  list(FILTER names INCLUDE REGEX "^(CMAKE|CPACK|MPI|BUILD)_")
  list(REMOVE_DUPLICATES names)
  foreach(name ${names})
    string(APPEND settings "${name}=${${name}}\n")
  endforeach()
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  set(${result} "${settings}${languages}" PARENT_SCOPE)
endfunction()

FetchContent_Declare(Furrow GIT_REPOSITORY ${REPOSITORY} GIT_TAG HEAD)
describe_settings(before)
FetchContent_MakeAvailable(Furrow)
describe_settings(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "Before:\n${before}\nAfter:\n${after}")
endif()

add_executable(heat ${furrow_SOURCE_DIR}/share/examples/heat.c)
furrow_instrument(heat)
set_target_properties(heat PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS heat)
add_test(NAME heat COMMAND heat)

add_executable(heat-static ${furrow_SOURCE_DIR}/share/examples/heat.c)
furrow_instrument(heat-static STATIC)
