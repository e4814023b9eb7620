"""The manual's examples run, and its links lead somewhere.

In a `lab` block, a line that starts with `> ` is a console line, and the lines below it are its
output, in which `...` stands for any lines.
"""

import re
from pathlib import Path

import pytest

from lab.console.history.session import Session
from lab.console.history.verb_table import VERBS
from lab.topology.setup import Setup

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def blocks(language):
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in PAGES
        for number, block in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M), 1
        )
    ]


@pytest.mark.parametrize("block", blocks("lab"))
def test_console_examples(block, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    session = Session(Setup())
    for example in re.split(r"^> ", block, flags=re.MULTILINE)[1:]:
        line, *expected = example.rstrip("\n").split("\n")
        result = session.run(line)
        output = (
            "".join(f"{row.rstrip()}\n" for row in result.output.splitlines()) if result else ""
        )
        rows = (r"(?:.*\n)*" if row == "..." else re.escape(row) + r"\n" for row in expected)
        assert re.fullmatch("".join(rows), output), f"{line}\n{output}"


@pytest.mark.parametrize("block", [b for b in blocks("python") if "from lab import" in b.values[0]])
def test_api_examples(block):
    assert "assert " in block
    exec(block, {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_verb_is_in_the_console_page():
    text = (ROOT / "docs" / "console.md").read_text("utf-8")
    assert [name for name in VERBS if not re.search(rf"`:{name}\b", text)] == []


@pytest.mark.parametrize("page", ["docs/architecture.md", "CONTRIBUTING.md"])
def test_the_paths_that_contributors_are_sent_to_exist(page):
    paths = re.findall(r"`(\w+/[\w/.]*)`", (ROOT / page).read_text("utf-8"))
    assert len(paths) > 10
    assert [p for p in paths if not ((ROOT / p).exists() or (ROOT / "lab" / p).exists())] == []
