"""The manual's examples run, its links lead somewhere, and help, man and completion work."""
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import manual_pages
from lab import PROGRAMS, Lab, module_system, write_script
from manual_pages import PAGES, ROOT, anchors_of, links_of
from mpi_lab import ON_THIS_HOST

APP = PROGRAMS / "manual/app.c"
COMMANDS = sorted(re.findall(r"^int command_(\w+)", (ROOT / "bin/commands.h").read_text(), re.M))
BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")
SMALL_MACHINE = {**ON_THIS_HOST, "OMPI_MCA_rmaps_base_oversubscribe": "1", "OMP_NUM_THREADS": "2",
                 "OMP_WAIT_POLICY": "passive"}

PREPARATION = """
furrow wrap gcc -O2 -g -fopenmp "$APP" -o app
furrow wrap mpicc -O2 -g "$APP" -o mpi_app
mpicc -O2 -g -fopenmp "$APP" -o solver
./app
mpirun -np 2 furrow run --io --memory --monitor --metrics=paging -- ./solver
mpirun -np 2 ./mpi_app
"""
# A pattern that the example's own runs do not match stands for a run that the reader made earlier.
# Which counters count depends on the machine.
PRELUDE = """
furrow() {
    local word words=()
    for word; do
        if [[ $word == furrow-*-\\** ]]; then words+=("$EARLIER"/$word); else words+=("$word"); fi
    done
    command furrow "${words[@]}" || [[ $?$1 == 1counters ]]
}
"""
RUNS = {"app": ["main-1", "main-2", "main-3", "branch-1", "branch-2", "branch-3", "runs/a"],
        "solver": ["RUN", "furrow-solver-4711.0", "runs/b"],
        "mpi_app": ["run-on-2", "run-on-4"]}
FILES = {"app.f90": "print *, 'solved'\nend\n", "input.dat": "", "Makefile": "all: a\na: app.c\n"
         "\t$(CC) app.c -o a\n", "app.filter": "SCOREP_REGION_NAMES_BEGIN\nEXCLUDE solve\n"
         "SCOREP_REGION_NAMES_END\n"}


def run_shell(lab, text, **variables):
    commands = text.replace(" && ", "; ")  # -e overlooks a failure before &&
    lab.output_of("bash", "-xeo", "pipefail", "-c", PRELUDE + commands,
                  stdin=subprocess.DEVNULL, env={**SMALL_MACHINE, **variables}, timeout=600)


@pytest.fixture(scope="module")
def earlier(prefix, program_cache, tmp_path_factory):
    """The reader's programs, and a finished run of each."""
    if not list(prefix.rglob("furrow-mpi.pc")):
        pytest.skip("Furrow was built without MPI")
    lab = Lab(prefix, program_cache, tmp_path_factory.mktemp("earlier"))
    run_shell(lab, PREPARATION, APP=str(APP))
    return lab.directory


def prepare_for_installing(lab, build_dir, block):
    """Its commands are given at the top of the source tree."""
    if "cmake -S ." in block.text:
        for entry in set(ROOT.iterdir()) - {ROOT / "build"}:
            (lab.directory / entry.name).symlink_to(entry)
    if "cpack" in block.text:
        (lab.directory / "build").mkdir()
        shutil.copy(build_dir / "CPackConfig.cmake", lab.directory / "build")
    if "module use" in block.text:
        lab.env["BASH_ENV"] = module_system()
        block = block._replace(text=block.text.replace("PREFIX", str(lab.prefix)))
    return block


def prepare(lab, earlier, block):
    """Fills the directory with what an example takes for granted."""
    here = lab.directory
    lab.env["CMAKE_BUILD_TYPE"] = "None"  # without optimisation, a build takes half the time
    lab.env.update(EARLIER=str(earlier), HOME=str(here), CMAKE_PREFIX_PATH=str(lab.prefix))
    (here / "runs").mkdir()
    for program, names in RUNS.items():
        shutil.copy(earlier / program, here)
        for name in (name for name in names if name in block.text or "furrow-" not in name):
            (here / name).symlink_to(next(earlier.glob(f"furrow-{program}-*")))
    for name in ("app.c", "app.cpp", "solver.c"):
        shutil.copy(APP, here / name)
    if "-Ilib" in block.text:
        (here / "lib").symlink_to(ROOT / "lib")
    for name, text in {**FILES, **block.files}.items():
        (here / name).parent.mkdir(parents=True, exist_ok=True)
        (here / name).write_text(text)
    (here / "profile.json").symlink_to("RUN/profile.json")
    write_script(here / "configure", 'env "$@" sh -c \'$CC app.c && $CXX app.cpp\'')


def save(lab, name, text):
    (lab.directory / name).write_text(text)
    return name


def expect_calls(lab, program):
    assert lab.trace(program).judge()["paths"]


def run_c(lab, text):
    lab.furrow("wrap", "gcc", "-Wall", "-Werror", "-I.", f'-DFRAGMENT="{save(lab, "text", text)}"',
               PROGRAMS / "manual/fragment.c")
    assert len(lab.trace("./a.out").calls()) > 1


def run_fortran(lab, text):
    lab.furrow("wrap", "gfortran", save(lab, "text.f90", f"{text}end\n"))
    expect_calls(lab, "./a.out")


def run_cmake(lab, text):
    target = "" if "add_executable" in text else "add_executable(app app.c)\n"
    save(lab, "CMakeLists.txt", "cmake_minimum_required(VERSION 4.4)\nproject(App C)\n"
         f"{target}{text}")
    run_shell(lab, "cmake -S . -B build && cmake --build build")
    expect_calls(lab, "build/app")


def check_settings(lab, text):
    lab.furrow("config", "check", save(lab, "text", text))


RUNNERS = {
    "sh": run_shell, "c": run_c, "fortran": run_fortran, "cmake": run_cmake,
    "jsonc": check_settings, "filter": check_settings,
    "json": lambda lab, text: lab.furrow("report", save(lab, "shown.json", text)),
    "python": lambda lab, text: lab.output_of("/usr/bin/python3", "-c", text),
}


@pytest.mark.parametrize("block", manual_pages.blocks(), ids=lambda block: block.place)
def test_example(lab, earlier, build_dir, block):
    if block.why_not:
        pytest.skip(f"{block.place} is not run: {block.why_not}")
    prepare(lab, earlier, block)
    if block.place.startswith("install.md"):
        block = prepare_for_installing(lab, build_dir, block)
    RUNNERS[block.language](lab, block.text)


def test_every_link_and_anchor_resolves():
    broken = []
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for link in links_of(page):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if "://" not in link and not (target.exists()
                                          and (not anchor or anchor in anchors_of(target))):
                broken.append(f"{page.name}: {link}")
    assert not broken


def test_the_readme_leads_to_every_page():
    linked = {link.partition("#")[0] for link in links_of(ROOT / "README.md")}
    assert {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} - linked == set()


def man(lab, *arguments):
    if not shutil.which("man"):
        pytest.skip("man-db is not installed")
    done = lab.run("man", "--warnings", *arguments, env={"MANPATH": "", "MANWIDTH": "400"})
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_every_setting_is_in_the_help_and_the_manual(lab):
    keys = re.findall(r'^    "(\w+)":', lab.furrow("config", "default").stdout, re.M)
    page, usage = man(lab, "5", "furrow-settings"), lab.furrow("run", "--help").stdout
    assert "trace_limit" in keys and "(default: 2G)" in page
    for key in keys:
        assert f"{key}, FURROW_{key.upper()} (" in page
        assert re.search(rf"^  --{key.replace('_', '-')}[=[]", usage, re.M)
        assert f"`{key}`" in (ROOT / "docs/settings.md").read_text()


@pytest.mark.parametrize("command", COMMANDS)
def test_help_and_man_page_describe_the_options_that_there_are(lab, command):
    usage, page = lab.furrow(command, "--help").stdout, man(lab, f"furrow-{command}")
    assert re.search(rf"^Examples:\n(  .*\n)*  .*furrow {command}\b", usage, re.M)
    assert f"furrow-{command}(1)" in man(lab, "furrow")
    terms = re.findall(r"^  (?:-\w, )?(--[\w, -]*?[a-z])(?=[ =[\n])", usage, re.M)
    described = {name for term in terms for name in re.findall(r"--([\w-]+)", term)}
    source = (ROOT / f"bin/{command}.c").read_text()
    if "COMMON_OPTIONS" in source:
        source += (ROOT / "bin/arguments.h").read_text()
    assert set(re.findall(r'{"([\w-]+)", \w+_argument', source)) - described <= {"help"}
    for name in described:
        assert f"--{name}" in page
        assert not re.search("unknown option|is no option",
                             lab.run("furrow", command, f"--{name}").stderr)


def test_each_routine_has_a_man_page(lab):
    page = man(lab, "furrow_region_begin")
    assert "void furrow_region_begin(const char *name);" in page and "PAUSES" in page
    assert page == man(lab, "FURROW_SCOPE") == man(lab, "3", "furrow.h")


def test_man_pages_are_well_formed(lab):
    if not shutil.which("mandoc"):
        pytest.skip("mandoc is not installed")
    pages = list(lab.prefix.glob("share/man/man?/furrow[-.]*"))
    assert len(pages) == len(COMMANDS) + 3
    assert lab.output_of("mandoc", "-Tlint", *pages) == ""


def complete(lab, lines, *scripts):
    """Types each line and then Tab into an interactive bash. Gives what the lines have become."""
    ours = lab.prefix / "share/bash-completion/completions/furrow"
    keys = "".join([*(f". {script}\n" for script in (*scripts, ours)),
                    *(f"{line}\t\x01echo \n" for line in lines)])
    done = lab.run("bash", "--norc", "-i", input=keys, start_new_session=True,
                   env={"HISTFILE": os.devnull, "INPUTRC": os.devnull, "TERM": "dumb"})
    return dict(zip(lines, done.stdout.splitlines(), strict=True))


COMPLETIONS = {
    "furrow rep": "ort",
    "furrow --v": "ersion",
    "furrow help ana": "lyze",
    "furrow report --heap-p": "eak",
    "furrow report --format j": "son",
    "furrow report --format=h": "tml",
    "furrow report --flat --sort im": "balance",
    "furrow report --metric pa": "ging",
    "furrow report --top r": "",
    "furrow report -o no": "tes.txt",
    "furrow report res": "ult/",
    "furrow report --top=3 --flat res": "ult/",
    "furrow report no": "",
    "furrow report nest": "ed/",
    "furrow check nested/": "other.otf2",
    "furrow diff result --vs res": "ult/",
    "furrow recover re": "mains/",
    "furrow export --format f": "olded",
    "furrow config sh": "ow",
    "furrow config check no": "tes.txt",
    "furrow counters rusage::user_time,rusage::mi": "nor_faults",
    "furrow run --trace-j": "ob-limit",
    "furrow run --mpi=n": "one",
    "furrow run --trace=f": "alse",
    "furrow run --config=no": "tes.txt",
    "furrow run --io -- mkfif": "o",
    "furrow run --output=x --io cat no": "tes.txt",
    "furrow wrap --show mkfif": "o",
    "furrow wrap cat no": "tes.txt",
}


@pytest.mark.parametrize("has_package", [False, True])
def test_completion(lab, has_package):
    if has_package and not BASH_COMPLETION.exists():
        pytest.skip("bash-completion is not installed")
    for directory in ("result", "resources", "remains/journal", "nested"):
        (lab.directory / directory).mkdir(parents=True)
    for name in ("result/profile.json", "notes.txt", "nested/other.otf2", "nested/other.def"):
        save(lab, name, "")
    endings = dict(COMPLETIONS)
    if has_package:
        endings["furrow run --trace=false -- furrow report --format j"] = "son"
        endings["furrow wrap ls --colo"] = "r"
    assert complete(lab, endings, *[BASH_COMPLETION] * has_package) == {
        line: line + ending for line, ending in endings.items()}
