/* Each way to read and write, on a file of its own. All of a file is written and read once. */
#include "runtime/scenario.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static char bytes[100000];

/* Not constant, so that the fortified functions are called. */
static volatile size_t ten = 10;
static volatile int read_only = O_RDONLY;
static volatile int line_size = 100;

NOINLINE static void write_plainly(int file)
{
    CHECK(write(file, bytes, 10) == 10);
    CHECK(pwrite(file, bytes, 20, 10) == 20);
    CHECK(lseek(file, 0, SEEK_END) == 30);
    CHECK(dprintf(file, "%010d", 1) == 10);
}

NOINLINE static void write_vectors(int file)
{
    struct iovec vector[] = {{bytes, 4}, {bytes, 6}};
    CHECK(writev(file, vector, 2) == 10);
    CHECK(pwritev(file, vector, 2, 50) == 10);
    CHECK(pwritev2(file, vector, 2, 60, 0) == 10);
}

NOINLINE static void read_all(int file)
{
    struct iovec vector[] = {{bytes, 4}, {bytes, 6}};
    CHECK(read(file, bytes, ten) == 10);
    CHECK(readv(file, vector, 2) == 10);
    CHECK(pread(file, bytes, ten, 20) == 10);
    CHECK(preadv(file, vector, 2, 30) == 10);
    CHECK(preadv2(file, vector, 2, 40, 0) == 10);
    CHECK(pread(file, bytes, 100 * ten, 50) == 20);
}

static void posix(void)
{
    int file = open("data", O_CREAT | O_WRONLY | O_TRUNC | O_CLOEXEC, 0640);
    struct stat about;
    CHECK(fstat(file, &about) == 0 && (about.st_mode & 0777) == 0640);
    write_plainly(file);
    write_vectors(file);
    CHECK(fsync(file) == 0 && fdatasync(file) == 0 && close(file) == 0);
    CHECK(mkdir("below", 0700) == 0);
    int directory = open("below/", read_only);
    file = openat(directory, ".././data", read_only);
    read_all(file);
    CHECK(close(file) == 0 && close(directory) == 0);
}

static void handles(void)
{
    char name[] = "scratchXXXXXX";
    int file = mkstemp(name);
    int copies[] = {dup(file), dup2(file, 20), dup3(file, 21, O_CLOEXEC), fcntl(file, F_DUPFD, 30)};
    CHECK(dup2(file, file) == file && dup2(file, 20) == 20 && close(file) == 0);
    for (int i = 0; i < 4; i++)
        CHECK(write(copies[i], bytes, 5) == 5);
    CHECK(fcntl(20, F_SETFL, O_APPEND) == 0 && fcntl(20, F_GETFL) & O_APPEND);
    CHECK(fcntl(20, F_SETLKW, &(struct flock){.l_type = F_WRLCK}) == 0);
    CHECK(fcntl(20, F_SETLK, &(struct flock){.l_type = F_UNLCK}) == 0);
    CHECK(flock(21, LOCK_SH) == 0);
    file = open(name, O_RDONLY);
    CHECK(flock(file, LOCK_EX | LOCK_NB) == -1 && errno == EWOULDBLOCK);
    CHECK(lseek(file, -3, SEEK_END) == 17 && ftruncate(20, 0) == 0);
    CHECK(rename(name, "moved") == 0 && unlink("moved") == 0);
    CHECK(close(creat("gone", 0600)) == 0 && remove("gone") == 0);
}

static void copies(void)
{
    int from = open("from", O_CREAT | O_RDWR, 0600), to = creat("to", 0600), ends[2];
    CHECK(pwrite(from, bytes, 600, 0) == 600 && pipe(ends) == 0);
    CHECK(copy_file_range(from, NULL, to, NULL, 100, 0) == 100);
    CHECK(sendfile(to, from, NULL, 200) == 200);
    CHECK(splice(from, NULL, ends[1], NULL, 300, 0) == 300);
    CHECK(splice(ends[0], NULL, to, NULL, 300, 0) == 300);
}

__attribute__((format(printf, 2, 3))) static void print(FILE *stream, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    CHECK(vfprintf(stream, format, list) > 0);
    va_end(list);
}

NOINLINE static void write_stream(FILE *stream)
{
    CHECK(fwrite(bytes, 5, 2, stream) == 2 && fwrite_unlocked(bytes, ten, 1, stream) == 1);
    CHECK(fputs("one\n", stream) >= 0 && fputs_unlocked("two\n", stream) >= 0);
    CHECK(fputc('a', stream) == 'a' && putc('b', stream) == 'b');
    CHECK(putc_unlocked('c', stream) == 'c' && fputc_unlocked('\n', stream) == '\n');
    CHECK(fprintf(stream, "%d %.1f\n", 12, 3.5) == 7);
    print(stream, "%s;%s\n", "three", "four");
    CHECK(putw(7, stream) == 0);
    memset(bytes, 'x', sizeof bytes - 1);
    CHECK(fputs(bytes, stream) >= 0 && putc_unlocked('\n', stream) == '\n');
}

// NOLINTBEGIN(cert-err34-c): the test is of fscanf()
NOINLINE static void read_stream(FILE *stream)
{
    char *line = NULL;
    size_t room = 0;
    int whole;
    double real;
    CHECK(fread(bytes, ten, 1, stream) == 1 && fread_unlocked(bytes, ten, 1, stream) == 1);
    CHECK(fgets(bytes, line_size, stream) && fgets_unlocked(bytes, line_size, stream));
    CHECK(fgetc(stream) == 'a' && ungetc('a', stream) == 'a' && getc(stream) == 'a');
    CHECK(getc_unlocked(stream) == 'b' && fgetc_unlocked(stream) == 'c');
    CHECK(fscanf(stream, "%d %lf\n", &whole, &real) == 2 && whole == 12 && real == 3.5);
    CHECK(getdelim(&line, &room, ';', stream) == 6 && getline(&line, &room, stream) == 5);
    CHECK(getw(stream) == 7);
    CHECK(fscanf(stream, "%*[x]") == 0 && getc_unlocked(stream) == '\n' && getc(stream) == EOF);
    free(line);
}
// NOLINTEND(cert-err34-c)

static void streams(void)
{
    FILE *stream = fopen("data", "w+");
    fpos_t start;
    CHECK(stream && fgetpos(stream, &start) == 0);
    write_stream(stream);
    CHECK(fflush(stream) == 0 && fseek(stream, -1, SEEK_END) == 0);
    CHECK(fseeko(stream, 1, SEEK_SET) == 0 && fsetpos(stream, &start) == 0);
    rewind(stream);
    read_stream(stream);
    CHECK(fclose(stream) == 0);
}

static void openings(void)
{
    FILE *stream = fdopen(creat("wrapped", 0600), "w");
    CHECK(fputs("1", stream) >= 0 && write(fileno(stream), "22", 2) == 2);
    CHECK(freopen("reopened", "w", stream) && fputs("4444", stream) >= 0 && fclose(stream) == 0);
    stream = popen("echo hello", "r"); // NOLINT(cert-env33-c): the test is of popen()
    CHECK(fgets(bytes, line_size, stream) && pclose(stream) == 0);
    stream = tmpfile();
    CHECK(fputs("55555", stream) >= 0 && fclose(stream) == 0);
    char *text;
    size_t size;
    stream = open_memstream(&text, &size);
    CHECK(fputs("in memory", stream) >= 0 && fclose(stream) == 0);
    stream = fmemopen(text, size, "r");
    CHECK(getc(stream) == 'i' && fclose(stream) == 0);
    free(text);
}

/* The test passes a file as descriptor 9. The stream is left for exit() to flush. */
static void standard(void)
{
    CHECK(getchar() == 'a' && getchar_unlocked() == 'b' && read(9, bytes, ten) == 10);
    CHECK(printf("%d\n", 1) == 2 && puts("two") >= 0 && putchar('3') == '3');
    CHECK(fflush(NULL) == 0 && putchar_unlocked('\n') == '\n');
    CHECK(fputs("error\n", stderr) >= 0 && write(STDERR_FILENO, "again\n", 6) == 6);
}

static void failures(void)
{
    const void *nowhere = (void *)8;
    KEEP(&nowhere);
    CHECK(open("missing", O_RDONLY) == -1 && errno == ENOENT);
    CHECK(open(nowhere, O_RDONLY) == -1 && errno == EFAULT);
    CHECK(!fopen("/proc/self", "w") && errno == EISDIR);
    CHECK(unlink("missing") == -1 && errno == ENOENT);
    CHECK(write(99, bytes, 1) == -1 && errno == EBADF && close(-1) == -1 && errno == EBADF);
    errno = EDOM;
    int file = creat("data", 0600);
    CHECK(write(file, bytes, 3) == 3 && lseek(file, 0, SEEK_SET) == 0 && errno == EDOM);
    CHECK(read(file, bytes, 3) == -1 && errno == EBADF);
    CHECK(writev(file, nowhere, 1) == -1 && errno == EFAULT);
    CHECK(fcntl(file, F_SETLK, nowhere) == -1 && errno == EFAULT);
    CHECK(close(dup(file)) == 0 && close(file) == 0 && errno == EFAULT);
    file = open("/dev/full", O_WRONLY);
    CHECK(write(file, bytes, 3) == -1 && errno == ENOSPC);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    umask(0);
    SCENARIO(posix);
    SCENARIO(handles);
    SCENARIO(copies);
    SCENARIO(streams);
    SCENARIO(openings);
    SCENARIO(standard);
    SCENARIO(failures);
    return 0;
}
