/* All that the installed MPI declares. The entry points are generated from this. */
#ifndef FURROW_MPI_INTERFACE_H
#define FURROW_MPI_INTERFACE_H

/* Open MPI hides what MPI 3.0 removed, but old programs still find it in its library. */
#define OMPI_OMIT_MPI1_COMPAT_DECLS 0

#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#endif
