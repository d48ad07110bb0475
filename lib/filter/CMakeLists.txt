# Runs inside the traced program, so it must not use base/memory.h.
add_library(furrow_filter STATIC filter.c parse.c rules.c)
target_link_libraries(furrow_filter PUBLIC furrow_config)
