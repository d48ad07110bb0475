"""Filters leave out what they name, and nothing else."""
import pytest

from lab import EVERY_MODE

COMPILERS = EVERY_MODE
PROGRAM = "wrap/filtered.cpp"
STEP, SOLVE, REFINE = "time step", "solve", "mesh::refine(int, char const*)"
WHOLE = {("main",): 1, ("main", "leaf"): 1, ("main", STEP): 1, ("main", STEP, SOLVE): 3,
         ("main", STEP, SOLVE, "leaf"): 3, ("main", STEP, SOLVE, REFINE): 3,
         ("main", STEP, SOLVE, REFINE, "leaf"): 3}


def without(*names):
    """The callees of a function that is left out become its caller's."""
    tree = {}
    for path, calls in WHOLE.items():
        if path[-1] not in names:
            kept = ";".join(name for name in path if name not in names)
            tree[kept] = tree.get(kept, 0) + calls
    return tree


def block(kind, rules):
    return f"SCOREP_{kind}_NAMES_BEGIN\n  {rules}\nSCOREP_{kind}_NAMES_END\n"


def save(lab, text, name="app.filter"):
    (lab.directory / name).write_bytes(text.encode())
    return name


FILES = [
    (block("REGION", "EXCLUDE mesh::*  # the rest is wanted"), [REFINE]),
    (block("REGION", "EXCLUDE * INCLUDE main leaf"), [STEP, SOLVE, REFINE]),
    (block("REGION", r"EXCLUDE MANGLED _ZN4mesh6refineEiPKc DEMANGLED time\ step"), [REFINE, STEP]),
    (block("FILE", "EXCLUDE /library/*") + block("REGION", "INCLUDE solve"), [SOLVE]),
    ("\ufeff" + block("REGION", "EXCLUDE leaf\n main").replace("\n", "\r\n"), ["leaf", "main"]),
]


def test_filter_files(lab, cc):
    for text, excluded in FILES:
        result = lab.trace(lab.build(PROGRAM, cc), filter=save(lab, text), strict=True)
        assert result.tree() == result.replay() == without(*excluded), text
        assert result.notes == ""


@pytest.mark.parametrize("settings, excluded", [
    ({"exclude": "mesh::refine, time*"}, [REFINE, STEP]),
    ({"include": "m*,leaf"}, [STEP, SOLVE]),
    ({"include": "m*,leaf", "exclude": "mesh::*", "filter": "app.filter"},
     [STEP, SOLVE, REFINE, "leaf"]),
])
def test_include_and_exclude(lab, settings, excluded):
    save(lab, block("REGION", "EXCLUDE leaf"))
    lab.trace(lab.build(PROGRAM, "wrap-gcc"), **settings).check(without(*excluded))


@pytest.mark.parametrize("name", ["sums::host", "host", "__sums_MOD_host", "MANGLED __sums_MOD_*"])
def test_fortran_names(lab, name):
    result = lab.trace(lab.build("wrap/nested.f90", "wrap-gcc"),
                       filter=save(lab, block("REGION", f"EXCLUDE {name}")))
    assert result.tree()["main;nested;all;add"] == 3


@pytest.mark.parametrize("name, complaint, status", [
    ("app.filter", 'app.filter:4: "EXCLUDE" needs SCOREP_REGION_NAMES_BEGIN', 1),
    ("missing", "missing: cannot read the filter file: No such file", 2),
    (".", "cannot read the filter file: not a regular file", 2),
])
def test_a_wrong_file(lab, name, complaint, status):
    save(lab, block("REGION", "EXCLUDE leaf") + "EXCLUDE solve\n")
    program = lab.build(PROGRAM)
    result = lab.trace(program, filter=name)
    assert result.stderr.count(complaint) == 1 and result.tree() == without()

    stopped = lab.trace(program, filter=name, strict=True, status=2)
    assert complaint in stopped.stderr and not stopped.directory.exists()
    checked = lab.furrow("config", "check", env={"FURROW_FILTER": name}, status=status)
    assert complaint in checked.stderr


def test_config_check_takes_a_filter_or_settings_that_name_one(lab):
    save(lab, "# Generated\n" + block("FILE", "EXCLUDE *"), "good")
    save(lab, block("REGION", "EXCLUDE *").replace("NAMES_B", "NAME_B"), "bad")
    assert lab.furrow("config", "check", "good").stdout == "The filter file good is fine\n"
    lab.furrow("config", "check", save(lab, '{"filter": "good"}', "good.json"))
    for name in "bad", save(lab, '{"filter": "bad"}', "bad.json"):
        assert "is near to SCOREP_REGION_NAMES_BEGIN" in lab.furrow(
            "config", "check", name, status=1).stderr
