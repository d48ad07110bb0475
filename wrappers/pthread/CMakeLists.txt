furrow_wrapper_library(pthread threads.c)
# Apart, so that a program that has not asked for them pays nothing at its locks.
furrow_wrapper_library(locks locks.c)
