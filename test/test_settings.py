"""Settings as users meet them: files, variables, `furrow config`, and the command itself."""
import json
import os
import re
import signal
import subprocess

import pytest


@pytest.fixture
def command(prefix, tmp_path):
    """Runs `furrow` in the test's directory, with only the variables given."""
    def run(*arguments, stdout=subprocess.PIPE, preexec_fn=None, **variables):
        return subprocess.run([prefix / "bin/furrow", *arguments], env=variables, cwd=tmp_path,
                              stdout=stdout, stderr=subprocess.PIPE, text=True, timeout=30,
                              preexec_fn=preexec_fn)
    return run


@pytest.fixture
def show(command, tmp_path):
    """`furrow config show` for a file's content; the result has values and origins by key."""
    def run(content="", **variables):
        encoded = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "run.json").write_bytes(encoded)
        result = command("config", "show", FURROW_CONFIG="run.json", **variables)
        rows = re.findall(r'^    "(\w+)": (.*?),? +// (\S+)$', result.stdout, re.M)
        result.values = {key: json.loads(value) for key, value, _ in rows}
        result.origins = {key: origin for key, _, origin in rows}
        assert result.returncode == (1 if result.stderr else 0)
        return result
    return run


def test_variables_override_the_file_which_overrides_defaults(show):
    result = show('{\n"trace": false,\n"trace_limit": "1G"\n}', FURROW_TRACE_LIMIT="1.5 GB")
    assert not result.stderr
    found = {key: (result.values[key], result.origins[key])
             for key in ("quiet", "trace", "trace_limit")}
    assert found == {"quiet": (False, "default"), "trace": (False, "run.json:2"),
                     "trace_limit": ("1536M", "FURROW_TRACE_LIMIT")}


@pytest.mark.parametrize("content", [
    '\ufeff{\r\n"quiet": true,\r\n"trace_last": "2G",\r\n}\r\n',
    '// top\n{ /* a\nb */ "quiet": "ON", // why\n "trace_last": "2GiB" # more\n} // end',
    "{quiet: yes, 'trace_last': 2 GB /* enough */, output: null}",
    '{"quiet":1,"trace_last":2147483648}',
    '{"qui\\u0065t": True, "trace_last": 2.147483648E+9}',
])
def test_files_as_people_save_them(show, content):
    result = show(content)
    assert not result.stderr
    assert result.values == {**show().values, "quiet": True, "trace_last": "2G"}


@pytest.mark.parametrize("content", ["", "\ufeff", "// nothing yet\n", "{}"])
def test_an_empty_file_sets_nothing(show, content):
    result = show(content)
    assert not result.stderr
    assert set(result.origins.values()) == {"default"}


def test_a_path_is_kept_exactly(show):
    path = 'runs//café #1, "new" /* \\ \x1b'
    result = show(json.dumps({"output": path}))
    assert result.values["output"] == path
    assert "\x1b" not in result.stdout


@pytest.mark.parametrize("member, message", [
    ('"trace_limt": "1G"', 'unknown key "trace_limt"; did you mean trace_limit?'),
    ('"FURROW_QUIET": 1', "did you mean quiet?"),
    ('"colour": {"a": [1, "}"]}', "`furrow config default` lists them all"),
    ('"quiet": ture', 'quiet cannot be "ture" and stays "false": did you mean "true"?'),
    ('"quiet": "on\\u0000ly"', "expected true or false"),
    ('"quiet": "\\u001b[2J"', r'"\x1b[2J"'),
    ('"trace_limit": -1', "cannot be negative"),
    ('"trace_limit": 99999999999999999999', "too large"),
    ('"trace_limit": ["1G"]', "expected a size"),
    ('"trace_delay": "soon"', "expected a duration"),
    ('"output": false', "expected a path"),
])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_wrong_member_is_placed_and_costs_only_itself(show, member, message, newline):
    result = show(newline.join(["{ /* two", "lines */", member + ",", '"trace": off }']))
    [complaint] = result.stderr.splitlines()
    assert complaint.startswith("furrow: run.json:3: ") and message in complaint
    assert result.values == {**show().values, "trace": False}
    assert result.origins["trace"] == "run.json:4"


@pytest.mark.parametrize("rest, message", [
    ('"quiet": true "off": true}', 'expected a comma or } at `"off": true}`'),
    ('"quiet" true}', "expected a colon"),
    ('"quiet": }', "expected a value"),
    ('"trace_limit": 1,5G}', "expected a number without commas"),
    ('"trace_limit": 10', "but the file ends"),
    ('"output": "runs}\n', "expected a closing quote"),
    ('"output": "C:\\data"}', "for a backslash"),
    ('"output": ' + "[" * 100000, "expected valid JSON"),
    ('/* "quiet": true}', "at `/* "),
    ("}}", "expected nothing after"),
], ids=lambda text: text[:30])
def test_broken_syntax_keeps_what_came_before(show, rest, message):
    result = show('{"trace": false,\n' + rest)
    [complaint] = result.stderr.splitlines()
    assert complaint.startswith("furrow: run.json:2: ") and message in complaint
    assert result.values == {**show().values, "trace": False}


def test_a_repeated_key_names_both_lines(show):
    result = show('{"trace_limit": "1G",\n"trace_limit": "3G"}')
    assert "run.json:2: trace_limit was already set on line 1" in result.stderr
    assert result.values["trace_limit"] == "3G"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_utf16_is_named(show, encoding):
    assert "UTF-16" in show('{"quiet": true}'.encode(encoding)).stderr


@pytest.mark.parametrize("name, cause", [
    ("absent", "No such file"), (".", "not a regular file"), ("huge", "at most 1 MiB")])
def test_an_unreadable_file_is_not_a_verdict(command, tmp_path, name, cause):
    with open(tmp_path / "huge", "wb") as huge:
        huge.truncate(2 << 20)
    result = command("config", "check", name)
    assert result.returncode == 2
    assert f"cannot read {name}: " in result.stderr and cause in result.stderr


@pytest.mark.parametrize("wrong, right", [
    ("FURROW_TRACELIMIT", "FURROW_TRACE_LIMIT"), ("FURROW_OUTPUT_DIR", "FURROW_OUTPUT"),
    ("FURROW_quiet", "FURROW_QUIET"), ("FURROW_CONF", "FURROW_CONFIG")])
def test_a_wrong_variable_gets_its_nearest_spelling(show, wrong, right):
    result = show(**{wrong: "1"})
    assert result.stderr == f"furrow: {wrong}: unknown variable; did you mean {right}?\n"
    assert set(result.origins.values()) == {"default"}


def test_a_wrong_value_in_a_variable_changes_nothing(show):
    result = show('{"trace_last": "1M"}', FURROW_TRACE_LAST="2X", FURROW_TRACE_LIMIT="lots")
    assert 'FURROW_TRACE_LAST: trace_last cannot be "2X" and stays "1M"' in result.stderr
    assert (result.values["trace_last"], result.values["trace_limit"]) == ("1M", "2G")


def test_empty_variables_and_those_of_module_files_pass(command):
    result = command("config", "check", FURROW_CONFIG="", FURROW_TRACE="", FURROW_ROOT="/opt",
                     FURROW_DIR="/opt", FURROW_HOME="/opt", FURROW_LIBDIR="/opt/lib")
    assert (result.returncode, result.stderr) == (0, "")


def test_what_config_prints_reads_back(command, show):
    defaults = show(command("config", "default", FURROW_QUIET="1").stdout)
    assert not defaults.stderr and defaults.values == show().values
    assert "default" not in defaults.origins.values()
    changed = show(FURROW_TRACE_DELAY="1.5h", FURROW_OUTPUT="a b")
    assert changed.values["trace_delay"] == "90min"
    assert show(changed.stdout).values == changed.values


@pytest.mark.parametrize("arguments, message", [
    (["reprot"], "did you mean `furrow report`?"),
    (["config", "chek"], "did you mean `furrow config check`?"),
    (["config"], "Usage: "),
    (["config", "default", "file"], "too many arguments"),
    ([], "Usage: "),
])
def test_wrong_command_lines(command, arguments, message):
    result = command(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_every_listed_command_has_help(command):
    names = re.findall(r"^  (\w+)  +[A-Z]", command("--help").stdout, re.M)
    assert {"report", "config", "info"} <= set(names)
    for name in names:
        result = command("help", name)
        assert result.returncode == 0 and f"furrow {name}" in result.stdout


def test_output_that_cannot_be_written_is_a_failure(command):
    with open("/dev/full", "w") as full:
        result = command("config", "default", stdout=full)
    assert result.returncode == 2 and "No space left" in result.stderr


@pytest.mark.parametrize("handling, status",
                         [(signal.SIG_DFL, -signal.SIGPIPE), (signal.SIG_IGN, 0)])
def test_a_closed_pipe_ends_quietly(command, handling, status):
    reader, writer = os.pipe()
    os.close(reader)
    result = command("config", "default", stdout=writer,
                     preexec_fn=lambda: signal.signal(signal.SIGPIPE, handling))
    os.close(writer)
    assert (result.returncode, result.stderr) == (status, "")
