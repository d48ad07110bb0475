furrow_wrapper_library(memory backlog.c early.c helpers.c malloc.c new.c withdraw.c)
# The compiler must not turn these functions into calls of each other.
target_compile_options(furrow-memory PRIVATE -fno-builtin -fasynchronous-unwind-tables)
