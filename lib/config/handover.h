/* How `furrow run` tells the preloaded runtime which process is the traced program. The variable
 * holds one of these letters and that process's id; the runtime adds to it. */
#ifndef FURROW_CONFIG_HANDOVER_H
#define FURROW_CONFIG_HANDOVER_H

#define HANDOVER_VARIABLE "LAUNCHED_BY_FURROW"

enum handover {
    HANDOVER_TO_PROGRAM = 'p', /* the first that is no shell or launcher, in the same process */
    HANDOVER_TO_ALL = 'a',     /* also what a script starts, but for the system's utilities */
    HANDOVER_TAKEN = 't',
};

#endif
