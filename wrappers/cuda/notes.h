/* Tells the user, in the result, why some or all of the GPU's work is missing. */
#ifndef FURROW_CUDA_NOTES_H
#define FURROW_CUDA_NOTES_H

#include <cupti.h>

void note_missing_work(const char *format, ...) __attribute__((format(printf, 1, 2)));

const char *result_name(CUptiResult result);

#endif
