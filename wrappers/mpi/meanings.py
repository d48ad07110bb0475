"""Which of MPI's functions mean more than time spent, and where their arguments are.

The names of meanings, variants and arguments are those of the C sources beside this file.
"""
import re
from typing import NamedTuple

# For each argument, the names that the standard or an MPI gives it, the likeliest first.
PARAMETERS = {
    "COMM": "comm comm_old old_comm",
    "NEW_COMM": "newcomm new_comm comm_cart comm_graph comm_dist_graph newintracomm newintercomm "
                "intercomm",
    "GROUP": "group",
    "SESSION": "session",
    "WINDOW": "win",
    "FILE": "fh",
    "MESSAGE": "message",
    "REQUEST": "request",
    "REQUESTS": "array_of_requests",
    "STATUS": "status",
    "STATUSES": "array_of_statuses",
    "SEND_BUFFER": "sendbuf",
    "SEND_COUNT": "sendcount origin_count count",
    "SEND_COUNTS": "sendcounts",
    "SEND_TYPE": "sendtype origin_datatype datatype type",
    "SEND_TYPES": "sendtypes",
    "SEND_TAG": "sendtag tag",
    "RECEIVE_BUFFER": "recvbuf",
    "RECEIVE_COUNT": "recvcount result_count count",
    "RECEIVE_COUNTS": "recvcounts",
    "RECEIVE_TYPE": "recvtype result_datatype datatype",
    "RECEIVE_TYPES": "recvtypes",
    "RECEIVE_TAG": "recvtag tag",
    "PARTITIONS": "partitions",
    "DESTINATION": "dest target_rank rank",
    "SOURCE": "source dest",
    "ROOT": "root",
    "OPERATION": "op",
    "FLAG": "flag",
    "COUNT": "count incount",
    "DONE_COUNT": "outcount",
    "INDICES": "array_of_indices index indx",
    "MODE": "amode lock_type level whence",
    "OFFSET": "offset",
    "TEXT": "comm_name win_name filename stringtag",
}


class Family(NamedTuple):
    """`needs` lists the arguments that each member must have; A|B asks for either."""
    pattern: str
    meaning: str
    role: str = "OTHER"
    needs: str = ""
    variant: str = "0"
    aliases: str = ""  # ARGUMENT=parameter, where PARAMETERS would be wrong


P2P = "POINT_TO_POINT"
SEND = "COMM DESTINATION SEND_TAG SEND_COUNT SEND_TYPE "
RECEIVE = "COMM SOURCE "
SENT = "SEND_COUNT|SEND_COUNTS SEND_TYPE|SEND_TYPES "
RECEIVED = "RECEIVE_COUNT|RECEIVE_COUNTS RECEIVE_TYPE|RECEIVE_TYPES "
BOTH = "SEND_BUFFER RECEIVE_BUFFER " + SENT + RECEIVED
ACCESS = "WINDOW DESTINATION SEND_TYPE "
ANY, SOME = "COUNT REQUESTS INDICES STATUS ", "COUNT REQUESTS INDICES DONE_COUNT STATUSES "
ALL = "COUNT REQUESTS STATUSES "


def collectives(names: str, role: str, needs: str) -> list[Family]:
    return [Family(pattern, "collective", role, f"COMM {needs} {more}",
                   f"COLLECTIVE_{name.upper()}{scope}{form}")
            for name in names.split()
            for start, scope in (("", ""), ("neighbor_", " | NEIGHBOURS"))
            for pattern, more, form in ((start + name, "", ""), (f"i{start}{name}", "REQUEST", ""),
                                        (f"{start}{name}_init", "REQUEST", " | PERSISTENT"))]


def transfers(verb: str) -> list[Family]:
    return [Family("file_" + pattern.format(verb), "transfer", "IO", "FILE " + SENT + needs,
                   f"FILE_{verb.upper()}S{flags}")
            for pattern, needs, flags in (
                ("{}(_at|_shared)?", "STATUS", ""),
                ("{}(_all|_at_all|_ordered)", "STATUS", " | FILE_COLLECTIVE"),
                ("i{}(_at|_shared)?", "REQUEST", " | FILE_NONBLOCKING"),
                ("i{}(_at)?_all", "REQUEST", " | FILE_NONBLOCKING | FILE_COLLECTIVE"),
                (r"{}_\w+_begin", "", " | FILE_NONBLOCKING | FILE_COLLECTIVE"))]


FAMILIES = [
    Family("init(_thread)?", "init"),
    Family("session_init", "session_init", needs="SESSION"),
    Family("session_finalize", "session_finalize"),
    Family("pcontrol", "control", needs="MODE"),
    Family("type_(commit|free)", "type_change", needs="SEND_TYPE"),

    Family("[bsr]?send", "blocking", P2P, SEND, "SENDS"),
    Family("recv", "blocking", P2P, RECEIVE + "STATUS", "RECEIVES"),
    Family("sendrecv(_replace)?", "blocking", P2P, SEND + RECEIVE + "STATUS", "SENDS | RECEIVES"),
    Family("i[bsr]?send", "nonblocking", P2P, SEND + "REQUEST", "SENDS"),
    Family("irecv", "nonblocking", P2P, RECEIVE + "REQUEST", "RECEIVES"),
    Family("isendrecv(_replace)?", "nonblocking", P2P,
           SEND + RECEIVE + RECEIVED + "RECEIVE_TAG REQUEST", "SENDS | RECEIVES"),
    Family("[bsrp]?send_init", "nonblocking", P2P, SEND + "REQUEST", "SENDS | PERSISTENT"),
    Family("p?recv_init", "nonblocking", P2P, RECEIVE + "REQUEST", "RECEIVES | PERSISTENT"),
    Family("iprobe|parrived", "poll", P2P, "FLAG"),
    Family("mprobe", "matching_probe", P2P, RECEIVE + "MESSAGE"),
    Family("improbe", "matching_poll", P2P, RECEIVE + "MESSAGE FLAG"),
    Family("mrecv", "matched_blocking", P2P, "MESSAGE STATUS"),
    Family("imrecv", "matched_nonblocking", P2P, "MESSAGE REQUEST"),
    Family(r"probe|pready\w*", "only_timed", P2P),

    Family("start(all)?", "start", P2P, "REQUEST|REQUESTS"),
    Family("cancel", "cancel", P2P, "REQUEST"),
    Family("request_free", "request_free", P2P, "REQUEST"),
    Family("wait", "wait", P2P, "REQUEST STATUS"),
    Family("waitany", "wait", P2P, ANY),
    Family("waitsome", "wait", P2P, SOME),
    Family("waitall", "wait", P2P, ALL),
    *(Family(stem + ending, "test", P2P, needs, variant)
      for stem, variant in (("test", "0"), ("request_get_status_?", "KEEPS_REQUESTS"))
      for ending, needs in (("", "REQUEST STATUS FLAG"), ("any", ANY + "FLAG"), ("some", SOME),
                            ("all", ALL + "FLAG"))),

    *collectives("barrier", "BARRIER", ""),
    *collectives("bcast", "ONE_TO_ALL", SENT + "ROOT"),
    *collectives("scatter scatterv", "ONE_TO_ALL", BOTH + "ROOT"),
    *collectives("reduce", "ALL_TO_ONE", SENT + "ROOT"),
    *collectives("gather gatherv", "ALL_TO_ONE", BOTH + "ROOT"),
    *collectives("allreduce", "ALL_TO_ALL", SENT),
    *collectives("allgather allgatherv alltoall alltoallv alltoallw", "ALL_TO_ALL", BOTH),
    *collectives("reduce_scatter reduce_scatter_block", "ALL_TO_ALL", RECEIVED),
    *collectives("scan exscan", "COLLECTIVE", SENT),

    Family("comm_i?dup(_with_info)?", "comm_create", "COLLECTIVE", "COMM NEW_COMM", "SAME_MEMBERS"),
    Family("comm_(create|split|split_type)|cart_(create|sub)|(dist_)?graph_create(_adjacent)?",
           "comm_create", "COLLECTIVE", "COMM NEW_COMM"),
    Family("intercomm_merge", "comm_create", "COLLECTIVE", "COMM NEW_COMM", "0", "COMM=intercomm"),
    Family("comm_(create_group|shrink)|intercomm_create|(inter)?comm_create_from_groups?",
           "comm_create", "COLLECTIVE", "NEW_COMM", "MEMBERS_ONLY"),
    # The two sides start from different communicators, so neither is the parent.
    Family("comm_(accept|connect|join|spawn|spawn_multiple)", "comm_create", "COLLECTIVE",
           "NEW_COMM", "MEMBERS_ONLY", "COMM="),
    Family("comm_(free|disconnect)", "comm_free", "COLLECTIVE", "COMM"),
    Family("comm_set_name", "comm_name", needs="COMM TEXT"),

    Family("win_(create(_dynamic)?|allocate(_shared)?)", "window_create", "ONE_SIDED",
           "COMM WINDOW"),
    Family("win_free", "window_free", "ONE_SIDED", "WINDOW"),
    Family("win_set_name", "window_name", needs="WINDOW TEXT"),
    Family("r?put", "access", "ONE_SIDED", ACCESS + "SEND_COUNT", "ACCESS_PUT"),
    Family("r?get", "access", "ONE_SIDED", ACCESS + "SEND_COUNT", "ACCESS_GET"),
    Family("r?accumulate", "access", "ONE_SIDED", ACCESS + "SEND_COUNT", "ACCESS_ACCUMULATE"),
    Family("r?get_accumulate|fetch_and_op", "access", "ONE_SIDED",
           ACCESS + "RECEIVE_TYPE OPERATION", "ACCESS_FETCH_AND_ACCUMULATE"),
    Family("compare_and_swap", "access", "ONE_SIDED", ACCESS + "RECEIVE_TYPE",
           "ACCESS_COMPARE_AND_SWAP"),
    Family("win_fence", "fence", "ONE_SIDED", "WINDOW"),
    Family("win_lock(_all)?", "lock", "ONE_SIDED", "WINDOW"),
    Family("win_unlock(_all)?", "unlock", "ONE_SIDED", "WINDOW"),
    Family(r"win_flush\w*", "flush", "ONE_SIDED", "WINDOW"),
    Family("win_sync", "memory_sync", "ONE_SIDED", "WINDOW"),
    Family("win_(start|complete)", "epoch", "ONE_SIDED", "WINDOW", "SENDS"),
    Family("win_(post|wait)", "epoch", "ONE_SIDED", "WINDOW", "RECEIVES"),
    Family("win_test", "epoch_poll", "ONE_SIDED", "WINDOW FLAG", "RECEIVES"),

    Family("file_open", "file_open", "IO", "COMM FILE TEXT MODE"),
    Family("file_close", "file_close", "IO", "FILE"),
    Family("file_delete", "file_delete", "IO", "TEXT"),
    Family("file_sync", "transfer", "IO", "FILE", "FILE_COLLECTIVE"),
    Family("file_seek(_shared)?", "seek", "IO", "FILE OFFSET MODE"),
    *transfers("read"),
    *transfers("write"),
    Family(r"file_(read|write)_\w+_end", "split_end", "IO", "FILE STATUS"),
    Family(r"file_\w+", "only_timed", "IO"),

    Family(r"\w+", "only_timed"),
]


def family_of(function: str) -> Family:
    stem = re.sub("^mpix?_|_c$", "", function.lower())
    return next(family for family in FAMILIES if re.fullmatch(family.pattern, stem))


def places_of(function: str, parameters: list[str]) -> dict[str, int]:
    """Each argument's position, from 1."""
    family = family_of(function)
    if not family.needs:
        return {}
    names = dict(PARAMETERS)
    names.update(alias.partition("=")[::2] for alias in family.aliases.split())
    places: dict[str, int] = {}
    for argument, candidates in names.items():
        for candidate in candidates.split():
            if candidate in parameters:
                places.setdefault(argument, parameters.index(candidate) + 1)
    for need in family.needs.split():
        if not places.keys() & need.split("|"):
            raise LookupError(f"{function}({', '.join(parameters)}) has no parameter for {need}")
    return places
