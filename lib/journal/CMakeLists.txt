add_library(furrow_journal STATIC format.c reader.c snapshot.c time.c workers.c)
target_link_libraries(furrow_journal PUBLIC furrow_base)
