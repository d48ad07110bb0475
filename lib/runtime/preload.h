/* A preloaded runtime is also in every shell and utility around the traced program. Those must
 * leave nothing behind, and take no rank's place. */
#ifndef FURROW_RUNTIME_PRELOAD_H
#define FURROW_RUNTIME_PRELOAD_H

enum standing {
    STANDING_TRACED,    /* recorded from its start */
    STANDING_CANDIDATE, /* from its first event, or its first use of a parallel runtime */
    STANDING_GUEST,     /* started by a traced program: only from an event of hooks, MPI or GPUs */
};

enum standing preload_standing(void);

/* After an exec: finishes what this process recorded before. True if that was nothing, and the
 * place in that run is free again. Call under a shield. */
bool preload_succeed(void);

/* Makes guests of what this process starts, and tells its next program where its journal is. */
void preload_note_start(void);

#endif
