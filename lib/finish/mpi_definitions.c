#include "finish/mpi.h"

void define_mpi(struct definer *definer)
{
    (void)definer;
}
