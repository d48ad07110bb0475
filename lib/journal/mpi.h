/* MPI in the journal: the content of its definitions and the payloads of its records. */
#ifndef FURROW_JOURNAL_MPI_H
#define FURROW_JOURNAL_MPI_H

#include "journal/events.h"

#endif
