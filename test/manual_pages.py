"""Reads the manual: its pages, their links, and the examples in them."""
import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("share/man/*.md"))]
EXAMPLES = sorted(set(ROOT.glob("share/examples/*")) - {ROOT / "share/examples/CMakeLists.txt"})
FENCED = re.compile(r"^(?:<!-- (not run|file): (.*) -->\n)?```(\w*)\n((?s:.*?))^```$", re.M)
INDENTED_COMMANDS = re.compile(r"(?<=\n\n)    (?:furrow |FURROW_|mpirun ).*\n(?:    .*\n)*")


class Block(NamedTuple):
    place: str
    language: str
    text: str
    files: dict  # what the page has told the reader to save so far
    why_not: str


def blocks_of_page(page):
    """A comment before a block says "not run: REASON", or "file: NAME" if later ones need it."""
    text, files = page.read_text(), {}

    def place(match):
        return f"{page.name}:{text.count(chr(10), 0, match.start()) + 1}"

    for match in FENCED.finditer(text):
        mark, detail, language, body = match.groups()
        if mark == "file":
            files = {**files, detail: body}
        if language == "console":
            language, body = "sh", "\n".join(re.findall(r"^\$ (.*)", body, re.M))
        if not language and body.startswith("SCOREP_"):
            language = "filter"
        if language and (mark != "file" or language == "jsonc"):
            yield Block(place(match), language, body, files, detail if mark == "not run" else "")
    prose = FENCED.sub(lambda match: "\n" * match[0].count("\n"), text)
    assert not [commands for commands in INDENTED_COMMANDS.findall(prose)
                if "[OPTIONS]" not in commands], f"{page.name}: commands belong in ```sh"


def block_of_example(source):
    """The commands in its first comment."""
    commands = re.findall(r"^(?: \*|//|!)   (\S.*?)(?: \*/)?$", source.read_text(), re.M)
    assert commands, f"{source.name} does not say how to build it"
    return Block(source.name, "sh", "\n".join(commands), {source.name: source.read_text()},
                 "it needs a GPU" if source.suffix == ".cu" else "")


def blocks():
    return [*(block for page in PAGES for block in blocks_of_page(page)),
            *map(block_of_example, EXAMPLES)]


def prose_of(page):
    return FENCED.sub("", page.read_text())


def links_of(page):
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "code", prose_of(page)))


def anchors_of(page):
    """As GitHub makes them from the headings."""
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", prose_of(page), re.M)}
