/* libotf2 prints a line for every function that an error passes through. This keeps the first. */
#ifndef FURROW_TRACE_ERRORS_H
#define FURROW_TRACE_ERRORS_H

/* Stops libotf2 printing. Call it before starting threads that use the library. */
void trace_capture_errors(void);

/* The root cause: this thread's first error since it last called either function below.
 * Borrowed until its next error. */
const char *trace_last_error(void);

/* Some failures, such as that of a file's last write, show in no return value. */
bool trace_has_error(void);

/* For an error that was expected. */
void trace_forget_error(void);

#endif
