"""Writes profiles whose every figure is known, and reports on them."""
import json

MS = 10**6


class Profile:
    """A profile.json as docs/profile-format.md describes it."""

    def __init__(self, **facts):
        self.facts = facts
        self.regions, self.indexes, self.processes = [], {}, []

    def region(self, key):
        """A key "name@file" is one of several regions with that name."""
        if key not in self.indexes:
            name, _, file = key.partition("@")
            role = {"MPI": "mpi_other", "user": "user"}.get(name.partition("_")[0], "function")
            self.indexes[key] = len(self.regions)
            self.regions.append({"name": name, "mangled": name, "role": role, "group": "app",
                                 "file": file, "line": 3, "module": "/bin/app",
                                 "offset": 16 * len(self.regions)})
        return self.indexes[key]

    def thread(self, tree, last=None, took_signal=False):
        index = {path: i for i, path in enumerate(tree)}
        paths = {"parent": [index.get(path.rpartition(";")[0], -1) for path in tree],
                 "region": [self.region(path.rpartition(";")[2]) for path in tree],
                 "calls": [calls for calls, _ in tree.values()],
                 "total_ns": [total for _, total in tree.values()]}
        return {"name": "", "location": 0, "events": 0, "last_path": index.get(last, -1),
                "took_signal": took_signal, "paths": paths}

    def process(self, *threads, **facts):
        self.processes.append({
            "number": len(self.processes), "pid": 1, "host": "node7", "command": "./app -n 3",
            "start_ns": 1700000000 * 10**9, "wall_ns": 120 * MS, "paused_ns": 0, "cost_ns": 4000,
            "ending": "exit", "ending_code": 0, "notes": [], **facts,
            "threads": [{"number": i, **thread} for i, thread in enumerate(threads)]})
        return self

    def save(self, lab):
        path = lab.directory / "saved.json"
        # Sorted and indented, as jq or Python would leave it.
        path.write_text(json.dumps({"format": "furrow-profile", "version": 1, "later": [1, 2],
                                    "regions": self.regions, "processes": self.processes,
                                    **self.facts},
                                   sort_keys=True, indent=1))
        return path


def saved(lab, *trees):
    profile = Profile()
    return profile.process(*map(profile.thread, trees)).save(lab)


def report(lab, *arguments):
    return lab.furrow("report", *arguments).stdout


def as_json(lab, *arguments):
    return json.loads(report(lab, "--format", "json", *arguments))
