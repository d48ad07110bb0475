/* What the journal and the profile both say about file I/O. Both store the numbers. */
#ifndef FURROW_BASE_IO_H
#define FURROW_BASE_IO_H

/* The first three are in the order of OTF2's modes. */
enum io_operation { IO_READ, IO_WRITE, IO_FLUSH, IO_OPEN, IO_SEEK, IO_OTHER, IO_OPERATION_COUNT };

#endif
