"""Writes small OTF2 traces as another tool would, with times that tests can count on."""
from contextlib import contextmanager

import _otf2
import otf2
from otf2 import CollectiveOp, GroupType, Paradigm

NO_ROOT = 0xffffffff


class Writer:
    def __init__(self, archive):
        self.archive, self.definitions = archive, archive.definitions
        self.host = self.definitions.system_tree_node("node7")

    def thread(self, process=0, name="worker"):
        group = self.definitions.location_group(f"rank {process}", system_tree_parent=self.host)
        return self.archive.event_writer(name, group=group)

    def call(self, thread, name, start, end, *inner):
        """`inner` are (name, start, end, ...) in turn."""
        region = self.definitions.region(name)
        thread.enter(start, region)
        for call in inner:
            self.call(thread, *call)
        thread.leave(end, region)


@contextmanager
def foreign_trace(directory, ticks_per_second=10**9):
    with otf2.writer.open(str(directory), timer_resolution=ticks_per_second) as archive:
        yield Writer(archive)


class Thread:
    """Does one thing after another, each until a given time, in Score-P's spelling."""

    def __init__(self, job, process, name):
        self.job, self.now = job, 0
        self.events = job.writer.thread(process, name)
        self.location = self.events._location

    @contextmanager
    def inside(self, name, until=0, **facts):
        region = self.job.definitions.region(name, **facts)
        self.events.enter(self.now, region)
        yield
        self.now = max(self.now, until)
        self.events.leave(self.now, region)

    def mpi(self, name, until=0):
        return self.inside(name, until, paradigm=Paradigm.MPI)

    def work(self, name, until, **facts):
        with self.inside(name, until, **facts):
            return self

    def send(self, to, until=0, tag=0, size=8, comm=None):
        with self.mpi("MPI_Send", until):
            self.events.mpi_send(self.now, to, comm or self.job.world, tag, size)
        return self

    def receive(self, sender, until, tag=0, size=8, comm=None):
        with self.mpi("MPI_Recv", until):
            self.events.mpi_recv(until, sender, comm or self.job.world, tag, size)
        return self

    def post(self, request):
        with self.mpi("MPI_Irecv"):
            self.events.mpi_irecv_request(self.now, request)
        return self

    def complete(self, request, sender, until, tag=0, size=8):
        with self.mpi("MPI_Wait", until):
            self.events.mpi_irecv(until, sender, self.job.world, tag, size, request)
        return self

    def collective(self, name, until, root=NO_ROOT):
        with self.mpi(f"MPI_{name}", until):
            self.events.mpi_collective_begin(self.now)
            self.events.mpi_collective_end(until, getattr(CollectiveOp, name.upper()),
                                           self.job.world, root, 8, 8)
        return self


class Job:
    def __init__(self, writer, size):
        self.writer, self.definitions = writer, writer.definitions
        self.ranks = [Thread(self, rank, "Master thread") for rank in range(size)]
        self.everyone(self.ranks, Paradigm.MPI)
        self.world = self.communicator("MPI_COMM_WORLD", self.ranks)

    def everyone(self, threads, paradigm):
        self.definitions.group(f"all of {paradigm}", GroupType.COMM_LOCATIONS, paradigm,
                               members=[thread.location for thread in threads])

    def communicator(self, name, threads, paradigm=Paradigm.MPI):
        group = self.definitions.group(name, GroupType.COMM_GROUP, paradigm,
                                       members=[thread.location for thread in threads])
        return self.definitions.comm(name, group)

    def lack_messages(self):
        _otf2.Archive_SetBoolProperty(self.writer.archive.handle,
                                      "OTF2::MPI_COMMUNICATION_COMPLETE", False, False)


@contextmanager
def foreign_job(directory, size):
    """A tick is a millisecond."""
    with foreign_trace(directory, ticks_per_second=1000) as writer:
        yield Job(writer, size)
