/* Threads work on the parts of a text at once, and the parts still come out in order. A thread that
 * is ahead holds back a bounded amount, and then waits. */
#ifndef FURROW_REPORT_DUMP_TURNS_H
#define FURROW_REPORT_DUMP_TURNS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

struct turns {
    FILE *out;
    const char *separator; /* between parts that are not empty */
    pthread_mutex_t lock;
    pthread_cond_t has_moved_on;
    atomic_size_t current;
    atomic_bool has_failed;
    bool has_begun;
};

/* Starts zeroed but for `turns` and `number`. Every number from 0 must be taken, in order. */
struct turn {
    struct turns *turns;
    size_t number;
    char *held;
    size_t held_size;
    bool has_begun;
};

void turns_init(struct turns *turns, FILE *out, const char *separator);
void turn_write(struct turn *turn, const char *text, size_t size);

/* Returns once the earlier parts are out. No later one goes out before turn_pass(). */
void turn_wait(struct turn *turn);
void turn_pass(struct turn *turn);

#endif
