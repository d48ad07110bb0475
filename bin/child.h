#ifndef FURROW_BIN_CHILD_H
#define FURROW_BIN_CHILD_H

/* What a command, found in PATH, writes to `stream`: STDOUT_FILENO or STDERR_FILENO. It gets no
 * input, and its other stream is dropped. "" if it cannot be run. For the caller to free. */
char *child_output(char *const *command, int stream);

#endif
