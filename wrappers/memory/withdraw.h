#ifndef FURROW_MEMORY_WITHDRAW_H
#define FURROW_MEMORY_WITHDRAW_H

/* Takes one of this library's symbols out of sight of the loader, which then goes on to the next
 * definition as if this library had none. If it cannot, the symbol stays. */
void withdraw_symbol(const char *name);

#endif
