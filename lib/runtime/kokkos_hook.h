/* Has the Kokkos tool loaded into a program that has Kokkos in it. */
#ifndef FURROW_RUNTIME_KOKKOS_HOOK_H
#define FURROW_RUNTIME_KOKKOS_HOOK_H

/* Before main(). */
void kokkos_hook_set(int argc, char **argv);

#endif
