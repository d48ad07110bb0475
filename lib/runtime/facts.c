#include "runtime/facts.h"

void facts_at_start(void)
{
}

void facts_of_thread(struct thread *thread)
{
    (void)thread;
}

void facts_at_end(void)
{
}
