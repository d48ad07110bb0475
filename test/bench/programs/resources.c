/* resources SHAPE SIZE: much of what one of the wrappers records. */
#include "measure.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static void *volatile kept;

static void files(long count)
{
    for (long i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "resource-%ld", i);
        int file = open(name, O_WRONLY | O_CREAT, 0600);
        if (write(file, name, 1) != 1 || close(file) != 0 || unlink(name) != 0)
            exit(1);
    }
}

/* Each block has a stack of its own. */
CALLED static void blocks(long count)
{
    if (count == 1) {
        kept = malloc(40);
        return;
    }
    blocks(count / 2);
    KEEP_CALL();
    blocks(count - count / 2);
    KEEP_CALL();
}

static void regions(long count)
{
    for (long i = 0; i < count; i++) {
#pragma omp parallel num_threads(2)
        {
#pragma omp critical
            KEEP_CALL();
        }
    }
}

static void tasks(long count)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    for (long i = 0; i < count; i++) {
#pragma omp task
        KEEP_CALL();
    }
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(long size);
    } shapes[] = {{"files", files}, {"blocks", blocks}, {"regions", regions}, {"tasks", tasks}};
    for (size_t i = 0; argc == 3 && i < sizeof shapes / sizeof *shapes; i++) {
        if (strcmp(argv[1], shapes[i].name) == 0) {
            shapes[i].run(strtol(argv[2], NULL, 10));
            return 0;
        }
    }
    return 2;
}
