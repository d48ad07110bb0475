furrow_wrapper_library(io
  call.c callers.c descriptors.c duplicates.c functions.c metadata.c names.c openings.c others.c
  stream_call.c stream_openings.c stream_transfers.c transfers.c)
# Cancellation unwinds the stack, and must end the call and unlock its stream on the way.
target_compile_options(furrow-io PRIVATE -fexceptions -U_FORTIFY_SOURCE)
