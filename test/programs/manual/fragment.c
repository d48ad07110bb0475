/* Runs statements from the manual, which FRAGMENT names. */
#include <furrow.h>

int steps = 3;

void exchange(void)
{
}

double relax(void)
{
    return 0.5;
}

int main(void)
{
#ifdef FRAGMENT
#include FRAGMENT
#endif
    return 0;
}
