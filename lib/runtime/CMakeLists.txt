set(shared_only exceptions.c jumps.c landing.c)
file(GLOB sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${shared_only} fentry.c names.c)
add_library(furrow_runtime OBJECT ${sources})
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  enable_language(ASM)
  target_sources(furrow_runtime PRIVATE fentry.S fentry.c)
  set_source_files_properties(fentry.c PROPERTIES COMPILE_OPTIONS "-O2;-mgeneral-regs-only")
endif()
target_compile_definitions(furrow_runtime PRIVATE FURROW_LIBDIR="${CMAKE_INSTALL_FULL_LIBDIR}")
# Packing a frame's fields into vector registers is slower than storing them one by one. A
# fortified siglongjmp would refuse to leave the signal stack.
target_compile_options(furrow_runtime PRIVATE
  -fno-tree-vectorize -fno-tree-slp-vectorize -fasynchronous-unwind-tables -U_FORTIFY_SOURCE)
set(runtime_archives furrow_config furrow_journal furrow_base)

add_library(furrow SHARED ${shared_only} $<TARGET_OBJECTS:furrow_runtime>)
target_link_libraries(furrow PRIVATE ${runtime_archives} Threads::Threads ${CMAKE_DL_LIBS})
# Bound at once, since lazy binding needs much stack, which a crashing program may not have.
target_link_options(furrow PRIVATE
  -Wl,-z,now -Wl,-z,nodelete -Wl,--exclude-libs,ALL -Wl,--gc-sections)
set_target_properties(furrow PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${FURROW_BUILD_LIBDIR})

# One object with its inner names made local: they cannot clash with the program's, and any use
# of Furrow brings in its constructor.
list(TRANSFORM runtime_archives REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archive_files)
add_custom_command(OUTPUT furrow.o
  COMMAND ${CMAKE_LINKER} -r -o furrow.o $<TARGET_OBJECTS:furrow_runtime> ${archive_files}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden furrow.o
  DEPENDS furrow_runtime $<TARGET_OBJECTS:furrow_runtime> ${runtime_archives}
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(furrow_static STATIC furrow.o)
set_target_properties(furrow_static PROPERTIES
  OUTPUT_NAME furrow LINKER_LANGUAGE C ARCHIVE_OUTPUT_DIRECTORY ${FURROW_BUILD_LIBDIR})
install(TARGETS furrow furrow_static)
if(FURROW_RUNTIME_ONLY)
  return()
endif()

# Loaded for a filter, or by the first furrow_get_stack() that needs the name of a function.
add_library(furrow_names MODULE names.c)
target_link_libraries(furrow_names PRIVATE furrow_filter furrow_symbols)
target_link_options(furrow_names PRIVATE -Wl,--exclude-libs,ALL)
set_target_properties(furrow_names PROPERTIES
  PREFIX "" OUTPUT_NAME names LIBRARY_OUTPUT_DIRECTORY ${FURROW_BUILD_LIBDIR}/furrow)
install(TARGETS furrow_names DESTINATION ${CMAKE_INSTALL_LIBDIR}/furrow)
