/* A file or standard output, compressed or not, that several threads write whole pieces to. */
#ifndef FURROW_EXPORT_OUTPUT_H
#define FURROW_EXPORT_OUTPUT_H

#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>
#include <zlib.h>

struct output {
    const char *path; /* NULL for standard output */
    bool compresses;
    gzFile file; /* opened by the first write, so that a run that cannot be read destroys nothing */
    atomic_int failure; /* errno */
    pthread_mutex_t lock;
};

void output_init(struct output *output, const char *path, bool compresses);

/* A reader that has left is no failure. */
bool output_close(struct output *output, struct error *error);

/* One thread's text on its way to the output. Starts zeroed but for `output`. */
struct piece {
    struct output *output;
    char *text;
    size_t used, size;
};

/* Room for `size` more bytes, valid until piece_end() is told how far they were filled. */
char *piece_begin(struct piece *piece, size_t size);
void piece_end(struct piece *piece, const char *end);
void piece_add(struct piece *piece, const char *text);

/* Writes what is left and frees the buffer. */
void piece_finish(struct piece *piece);

#endif
