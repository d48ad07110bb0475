# Runs inside the traced program, so it must not depend on json-c or on an allocator.
add_library(furrow_config STATIC environment.c installed.c list.c options.c spelling.c values.c)
target_link_libraries(furrow_config PUBLIC ${CMAKE_DL_LIBS})

if(NOT FURROW_RUNTIME_ONLY)
  add_library(furrow_config_file STATIC file.c)
  target_link_libraries(furrow_config_file PUBLIC furrow_config furrow_base Dep::jsonc)
endif()
