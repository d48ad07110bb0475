/* I/O in bulk, among threads, signals and children, and on descriptors that change their meaning.
 */
#include "runtime/scenario.h"

#include <dirent.h>
#include <fcntl.h>
#include <furrow.h>
#include <mntent.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#pragma weak furrow_pause
#pragma weak furrow_resume

static long count;
static char bytes[64];

NOINLINE static void put_bytes(FILE *stream)
{
    for (long i = 0; i < count; i++)
        CHECK(putc('a', stream) != EOF && fwrite(bytes, 2, 1, stream) == 1 &&
              fprintf(stream, "%ld", i % 10) == 1);
}

NOINLINE static void put_inline(FILE *stream)
{
    for (long i = 0; i < count; i++)
        CHECK(putc_unlocked('b', stream) != EOF);
}

static void characters(void)
{
    FILE *stream = fopen("data", "w+");
    put_bytes(stream);
    put_inline(stream);
    rewind(stream);
    for (long i = 0; i < count; i++)
        CHECK(ungetc(getc(stream), stream) != EOF && getc(stream) != EOF);
    while (getc_unlocked(stream) != EOF)
        continue;
    CHECK(fclose(stream) == 0);
    put_bytes(stdout);
    put_inline(stdout);
}

static void *share_stream(void *stream)
{
    put_bytes(stream);
    for (int i = 0; i < 100; i++) {
        int file = open("shared", O_CREAT | O_WRONLY | O_APPEND, 0600);
        CHECK(write(file, bytes, 1) == 1 && close(file) == 0);
    }
    return NULL;
}

static void threads(void)
{
    FILE *stream = fopen("data", "w");
    pthread_t workers[4];
    for (int i = 0; i < 4; i++)
        CHECK(pthread_create(&workers[i], NULL, share_stream, stream) == 0);
    for (int i = 0; i < 4; i++)
        CHECK(pthread_join(workers[i], NULL) == 0);
    CHECK(fclose(stream) == 0);
}

NOINLINE static void write_records(void)
{
    int file = creat("data", 0600);
    for (long i = 0; i < count; i++)
        CHECK(write(file, bytes, 7) == 7);
    CHECK(close(file) == 0);
}

static void killed(void)
{
    write_records();
    wait_for_test();
}

static void reopen(void)
{
    for (long i = 0; i < count; i++)
        CHECK(close(open("/dev/null", O_RDONLY)) == 0);
}

/* Each has another name, and none takes room on a disk. */
static void many_names(void)
{
    CHECK(symlink("/dev", "0") == 0 && symlink(".", "1") == 0 && symlink(".", "2") == 0);
    for (long i = 0; i < count; i++) {
        char path[64], *end = path;
        for (int bit = 0; bit < 20; bit++)
            end = stpcpy(end, i >> bit & 1 ? "1/" : "2/");
        memcpy(end, "0/null", sizeof "0/null");
        int file = open(path, O_WRONLY);
        CHECK(write(file, bytes, 1) == 1 && close(file) == 0);
    }
}

static void chat(int to, int from)
{
    for (int i = 0; i < 100; i++)
        CHECK(write(to, &(long){1}, 8) == 8 && read(from, bytes, 8) == 8);
    CHECK(close(to) == 0 && (from == to || close(from) == 0));
}

static int open_and_write(void)
{
    int file = open("data", O_CREAT | O_WRONLY | O_APPEND, 0600);
    CHECK(write(file, bytes, 1) == 1);
    return file;
}

/* Each file is closed by something other than close(), and its number then goes to no file. */
static void behind_back(void)
{
    int ends[2], file = open_and_write();
    CHECK(syscall(SYS_close, file) == 0 && syscall(SYS_eventfd2, 0, 0) == file);
    chat(file, file);
    closefrom(open_and_write());
    CHECK(syscall(SYS_pipe2, ends, 0) == 0 && ends[0] == file);
    chat(ends[1], ends[0]);
    CHECK(closedir(fdopendir(open(".", O_RDONLY))) == 0 && syscall(SYS_eventfd2, 0, 0) == file);
    chat(file, file);
    CHECK(endmntent(fdopen(open_and_write(), "w")) == 1);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 && ends[0] == file);
    chat(ends[0], ends[1]);
    CHECK(syscall(SYS_openat, AT_FDCWD, "data", O_WRONLY | O_APPEND) == file);
    CHECK(write(file, bytes, 1) == 1);
}

static int open_empty_pipe(void)
{
    CHECK(mkfifo("empty", 0600) == 0);
    return open("empty", O_RDWR);
}

static void *block_in_read(void *stream)
{
    CHECK(read(fileno(stream), bytes, 1) == 2);
    return NULL;
}

static void *block_in_getc(void *stream)
{
    CHECK(getc(stream) == -2);
    return NULL;
}

static void cancelled(void)
{
    FILE *stream = fdopen(open_empty_pipe(), "r");
    void *(*const bodies[])(void *) = {block_in_read, block_in_getc};
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        void *result;
        CHECK(pthread_create(&thread, NULL, bodies[i], stream) == 0 && usleep(20000) == 0);
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
        CHECK(result == PTHREAD_CANCELED);
    }
    CHECK(ftrylockfile(stream) == 0);
}

static sigjmp_buf timeout;
static int log_file;

UNSEEN static void jump_out(int signal)
{
    siglongjmp(timeout, signal);
}

static void jumped(void)
{
    int empty = open_empty_pipe();
    CHECK(signal(SIGALRM, jump_out) != SIG_ERR);
    for (volatile int i = 0; i < 3; i++)
        if (!sigsetjmp(timeout, 1))
            CHECK(ualarm(20000, 0) == 0 && read(empty, bytes, 1) == 2);
    write_records();
}

UNSEEN static void write_log(int signal)
{
    if (write(log_file, &signal, 1) != 1)
        _exit(99);
}

static void signals(void)
{
    log_file = creat("log", 0600);
    CHECK(signal(SIGALRM, write_log) != SIG_ERR && ualarm(200, 200) == 0);
    write_records();
    ualarm(0, 0);
}

UNSEEN static void move_and_exec(int file)
{
    dup2(open("/dev/null", O_WRONLY), file);
    CHECK(write(file, bytes, 50) == 50);
    close(file);
    CHECK(read(open("/proc/self/stat", O_RDONLY), bytes, 1) == 1);
    execl("/bin/sh", "sh", "-c", "echo text >other", NULL);
    _exit(1);
}

UNSEEN static void wait_for(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

UNSEEN static void children(void)
{
    int file = open_and_write();
    pid_t child = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (!child)
        move_and_exec(file); // NOLINT(clang-analyzer-unix.Vfork)
    wait_for(child);
    child = fork();
    if (!child)
        move_and_exec(file);
    wait_for(child);
    child = fork();
    if (!child)
        exit(write(file, bytes, 10) != 10);
    wait_for(child);
    CHECK(write(file, bytes, 1) == 1);
}

static void paused(void)
{
    furrow_pause();
    FILE *stream = fopen("data", "w");
    CHECK(fputs("unseen", stream) >= 0);
    furrow_resume();
    CHECK(fputs("seen", stream) >= 0);
    furrow_pause();
    CHECK(fputs("unseen", stream) >= 0 && write(fileno(stream), bytes, 9) == 9);
    furrow_resume();
    CHECK(fclose(stream) == 0);
}

static void scans(void)
{
    if (count)
        setvbuf(stdin, NULL, _IONBF, 0);
    for (int number; scanf("%d", &number) == 1;)
        KEEP(number);
}

/* Opening a FIFO waits for its other end. */
static void odd_files(void)
{
    char name[1024] = "";
    CHECK(mkfifo("slow", 0600) == 0);
    CHECK(system("sleep 0.3 && : >slow &") == 0); // NOLINT(cert-env33-c)
    for (int i = 0; i < 2; i++)
        CHECK(close(open(i ? "slow" : "r\xe9sultat", O_RDONLY | O_CREAT, 0600)) == 0);
    memset(name, 'x', 250);
    for (int i = 0; i < 3; i++)
        CHECK(mkdir(name, 0700) == 0 && chdir(name) == 0);
    CHECK(write(open("deep", O_WRONLY | O_CREAT, 0600), bytes, 5) == 5);
}

UNSEEN int main(int argc, char **argv)
{
    count = number_argument(argc, argv, 1);
    SCENARIO(characters);
    SCENARIO(threads);
    SCENARIO(write_records);
    SCENARIO(killed);
    SCENARIO(reopen);
    SCENARIO(many_names);
    SCENARIO(behind_back);
    SCENARIO(cancelled);
    SCENARIO(jumped);
    SCENARIO(signals);
    SCENARIO(children);
    SCENARIO(paused);
    SCENARIO(scans);
    SCENARIO(odd_files);
    return 0;
}
