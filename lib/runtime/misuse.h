#ifndef FURROW_RUNTIME_MISUSE_H
#define FURROW_RUNTIME_MISUSE_H

/* Counts a wrong use of the API, and explains the first one. */
void warn_of_misuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
