#include "report/dump_turns.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define MOST_HELD (4U << 20)

void turns_init(struct turns *turns, FILE *out, const char *separator)
{
    *turns = (struct turns){out, separator, PTHREAD_MUTEX_INITIALIZER,
                            .has_moved_on = PTHREAD_COND_INITIALIZER};
}

static void put_out(struct turn *turn, const char *text, size_t size)
{
    struct turns *turns = turn->turns;
    if (!size || turns->has_failed)
        return;
    if (turns->has_begun && !turn->has_begun)
        fputs(turns->separator, turns->out);
    turns->has_begun = turn->has_begun = true;
    if (fwrite(text, 1, size, turns->out) != size)
        turns->has_failed = true;
}

void turn_wait(struct turn *turn)
{
    struct turns *turns = turn->turns;
    pthread_mutex_lock(&turns->lock);
    while (turns->current != turn->number)
        pthread_cond_wait(&turns->has_moved_on, &turns->lock);
    pthread_mutex_unlock(&turns->lock);
    put_out(turn, turn->held, turn->held_size);
    free(turn->held);
    turn->held = NULL;
    turn->held_size = 0;
}

void turn_write(struct turn *turn, const char *text, size_t size)
{
    if (turn->turns->current == turn->number || turn->held_size + size > MOST_HELD) {
        turn_wait(turn);
        put_out(turn, text, size);
        return;
    }
    if (!turn->held)
        turn->held = must(malloc(MOST_HELD));
    memcpy(turn->held + turn->held_size, text, size);
    turn->held_size += size;
}

void turn_pass(struct turn *turn)
{
    struct turns *turns = turn->turns;
    pthread_mutex_lock(&turns->lock);
    turns->current++;
    pthread_cond_broadcast(&turns->has_moved_on);
    pthread_mutex_unlock(&turns->lock);
}
