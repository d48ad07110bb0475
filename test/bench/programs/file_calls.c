/* file_calls CALL COUNT: that many calls, on devices that cost the kernel next to nothing. */
#include "measure.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

static char bytes[64];
static int zeros, sink;
static FILE *stream;

static bool by_read(void)
{
    return read(zeros, bytes, sizeof bytes) == sizeof bytes;
}

static bool by_write(void)
{
    return write(sink, bytes, sizeof bytes) == sizeof bytes;
}

static bool by_fwrite(void)
{
    return fwrite(bytes, sizeof bytes, 1, stream) == 1;
}

static bool by_fprintf(void)
{
    return fprintf(stream, "%d\n", sink) > 0;
}

static bool by_putc(void)
{
    return putc('a', stream) == 'a';
}

static bool by_open(void)
{
    return close(open("/dev/null", O_RDONLY)) == 0;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        bool (*call)(void);
    } calls[] = {{"read", by_read},       {"write", by_write}, {"fwrite", by_fwrite},
                 {"fprintf", by_fprintf}, {"putc", by_putc},   {"open", by_open}};
    zeros = open("/dev/zero", O_RDONLY);
    sink = open("/dev/null", O_WRONLY);
    stream = fopen("/dev/null", "w");
    for (size_t i = 0; argc == 3 && stream && i < sizeof calls / sizeof *calls; i++) {
        if (strcmp(argv[1], calls[i].name) != 0)
            continue;
        long count = strtol(argv[2], NULL, 10);
        double start = now_ns();
        for (long done = 0; done < count; done++)
            if (!calls[i].call())
                return 1;
        print_measurements(start, count);
        return 0;
    }
    return 2;
}
