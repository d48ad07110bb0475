/* Half of the time for an event file goes to the kernel. While there is a spare core, another
 * thread writes each full chunk while libotf2 fills the next. */
#ifndef FURROW_FINISH_WRITE_BEHIND_H
#define FURROW_FINISH_WRITE_BEHIND_H

/* Says that `chunk`, if it is written whole by this thread, will stay as it is until another has
 * been written or the file is closed. NULL for none. */
void write_behind_allow(const void *chunk);

/* Before that chunk is freed. A failure is kept for the file. */
void write_behind_wait(void);

#endif
