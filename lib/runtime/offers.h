/* The wrappers that an option switches on. */
#ifndef FURROW_RUNTIME_OFFERS_H
#define FURROW_RUNTIME_OFFERS_H

/* Once the recording has begun. Call under a shield, with no lock. */
void offers_switch_on(void);

/* Says which options are on though their wrappers are not in the program. */
void offers_explain_absent(void);

#endif
