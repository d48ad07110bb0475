"""OpenACC through gcc's profiling interface, on the host device."""
import pytest


@pytest.mark.parametrize("how", ["linked", "run"])
def test_constructs_are_regions_of_their_callers(lab, how):
    if not list(lab.prefix.rglob("openacc.so")):
        pytest.skip("Furrow was built without acc_prof.h")
    program = lab.build("cuda/openacc.c", flags=["-fopenacc", "-foffload=disable"],
                        libs=None if how == "linked" else [])
    result = lab.trace(*([] if how == "linked" else ["furrow", "run", "--"]), program)
    assert result.stdout == "7\n" and len(result.stderr.splitlines()) == 1
    tree = result.tree()
    assert result.judge()["paths"] == tree
    assert tree["main;scale;acc parallel"] == 3
    for name in "enter data", "exit data", "update":
        assert tree[f"main;acc {name}"] == 1
    roles = {region["name"]: region["role"] for region in result.profile["regions"]}
    assert (roles["acc parallel"], roles["acc update"]) == ("openacc_compute", "openacc_data")
