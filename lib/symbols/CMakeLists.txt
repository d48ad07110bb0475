add_library(furrow_symbols STATIC
  debug_file.c elf_file.c functions.c names.c side_stack.c sources.c symbols.c)
target_link_libraries(furrow_symbols PUBLIC furrow_base PRIVATE Dep::libdw Dep::iberty)
