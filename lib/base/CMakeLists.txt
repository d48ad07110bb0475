add_library(furrow_base STATIC cores.c error.c files.c kernel.c keys.c memory.c parallel.c text.c)
target_link_libraries(furrow_base PUBLIC Threads::Threads)
