/* Built once for each WORK, which gives libraries of one size and layout. */
#ifndef WORK
#define WORK work
#endif

static void WORK(void)
{
}

void enter(void)
{
    WORK();
}
