#include "base/files.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char *read_stream(FILE *stream, const char *path, size_t *size, struct error *error)
{
    struct stat status;
    if (fstat(fileno(stream), &status) != 0 || !S_ISREG(status.st_mode)) {
        fail(error, "cannot read %s: not a regular file", path);
        return NULL;
    }
    char *content = allocate((size_t)status.st_size + 1, 1);
    size_t length = fread(content, 1, (size_t)status.st_size, stream);
    if (ferror(stream)) {
        fail(error, "cannot read %s: %m", path);
        free(content);
        return NULL;
    }
    if (size)
        *size = length;
    return content;
}

char *file_read(const char *path, size_t *size, struct error *error)
{
    /* Opening a FIFO would otherwise wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        fail(error, "cannot read %s: %m", path);
        return NULL;
    }
    FILE *stream = must(fdopen(descriptor, "r"));
    char *content = read_stream(stream, path, size, error);
    fclose(stream);
    return content;
}

static void draft_free(struct draft *draft)
{
    free(draft->path);
    free(draft->temporary_path);
}

bool draft_open(struct draft *draft, const char *path, struct error *error)
{
    draft->path = copy_text(path);
    draft->temporary_path = format_text("%s.draft", path);
    draft->stream = fopen(draft->temporary_path, "we");
    if (draft->stream)
        return true;
    fail(error, "cannot write %s: %m", path);
    draft_free(draft);
    return false;
}

bool draft_commit(struct draft *draft, struct error *error)
{
    bool whole = !ferror(draft->stream);
    whole &= fclose(draft->stream) == 0;
    whole = whole && rename(draft->temporary_path, draft->path) == 0;
    if (!whole) {
        fail(error, "cannot write %s: %m", draft->path);
        unlink(draft->temporary_path);
    }
    draft_free(draft);
    return whole;
}

bool file_move(const char *from_directory, const char *from_name, const char *to_directory,
               const char *to_name, struct error *error)
{
    char *from = format_text("%s/%s", from_directory, from_name);
    char *to = format_text("%s/%s", to_directory, to_name);
    bool moved = rename(from, to) == 0 ||
                 (errno == ENOENT && access(from, F_OK) != 0 && errno == ENOENT) ||
                 fail(error, "cannot write %s: %m", to);
    free(from);
    free(to);
    return moved;
}

const char *temporary_directory(void)
{
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : "/tmp";
}

bool file_exists(const char *directory, const char *name)
{
    char *path = format_text("%s/%s", directory, name);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path) == 0 || errno == ENOENT ? 0 : -1;
}

bool remove_tree(const char *path)
{
    return nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT;
}

bool remove_in(const char *directory, const char *name)
{
    char *path = format_text("%s/%s", directory, name);
    bool removed = remove_tree(path);
    free(path);
    return removed;
}
