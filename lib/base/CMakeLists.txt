add_library(furrow_base STATIC error.c files.c keys.c memory.c)
