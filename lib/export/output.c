#include "export/output.h"

#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PIECE_SIZE (1 << 17)

void output_init(struct output *output, const char *path, bool compresses)
{
    *output = (struct output){path, compresses, .lock = PTHREAD_MUTEX_INITIALIZER};
}

/* Level 1 is several times as fast as the default, and this text is repetitive enough for it. */
static void output_write(struct output *output, const char *text, size_t size)
{
    const char *mode = output->compresses ? "wb1" : "wbT";
    pthread_mutex_lock(&output->lock);
    if (!output->file && !output->failure)
        output->file =
            output->path ? gzopen(output->path, mode) : gzdopen(dup(STDOUT_FILENO), mode);
    if (!output->failure && (!output->file || gzfwrite(text, 1, size, output->file) != size))
        output->failure = errno ? errno : EIO;
    pthread_mutex_unlock(&output->lock);
}

bool output_close(struct output *output, struct error *error)
{
    if (output->file && gzclose(output->file) != Z_OK && !output->failure)
        output->failure = errno ? errno : EIO;
    return !output->failure || output->failure == EPIPE ||
           fail(error, "cannot write %s: %s", output->path ? output->path : "the output",
                strerror(output->failure));
}

char *piece_begin(struct piece *piece, size_t size)
{
    if (piece->used + size > piece->size) {
        piece->size = piece->used + size + PIECE_SIZE;
        piece->text = must(realloc(piece->text, piece->size));
    }
    return piece->text + piece->used;
}

void piece_end(struct piece *piece, const char *end)
{
    piece->used = (size_t)(end - piece->text);
    if (piece->used >= PIECE_SIZE) {
        output_write(piece->output, piece->text, piece->used);
        piece->used = 0;
    }
}

void piece_add(struct piece *piece, const char *text)
{
    piece_end(piece, stpcpy(piece_begin(piece, strlen(text) + 1), text));
}

void piece_finish(struct piece *piece)
{
    output_write(piece->output, piece->text, piece->used);
    free(piece->text);
    *piece = (struct piece){.output = piece->output};
}
