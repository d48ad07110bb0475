/* A library that registers its events in its constructor. */
#include "work.h"

void library_work(void)
{
    add_work(64);
}
