"""A ring through mpi4py, which loads MPI only when it is imported."""
from mpi4py import MPI

world = MPI.COMM_WORLD
behind = (world.rank - 1) % world.size
assert world.sendrecv(world.rank, (world.rank + 1) % world.size, source=behind) == behind
