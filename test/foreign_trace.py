"""Writes small OTF2 traces as another tool would, with times that tests can count on."""
from contextlib import contextmanager

import otf2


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
