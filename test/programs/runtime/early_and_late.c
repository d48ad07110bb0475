/* Built both as a library that does not depend on Furrow, and as the program that uses it. */
#include "scenario.h"

#include <pthread.h>

#ifdef LIBRARY
static void *early_thread(void *unused)
{
    return unused;
}

__attribute__((constructor)) static void library_constructor(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, early_thread, NULL);
    pthread_join(thread, NULL);
}

__attribute__((destructor)) static void library_destructor(void)
{
    KEEP(0);
}
#else
static pthread_key_t key;

/* Asks for every round of destructors that there is. */
static void key_destructor(void *value)
{
    pthread_setspecific(key, value);
}

static void *with_key(void *unused)
{
    pthread_setspecific(key, &key);
    return unused;
}

static void exit_handler(void)
{
    KEEP(0);
}

__attribute__((constructor(101))) static void constructor(void)
{
    atexit(exit_handler);
}

__attribute__((destructor(101))) static void destructor(void)
{
    KEEP(0);
}

int main(void)
{
    pthread_t thread;
    pthread_key_create(&key, key_destructor);
    pthread_create(&thread, NULL, with_key, NULL);
    pthread_join(thread, NULL);
    return 0;
}
#endif
