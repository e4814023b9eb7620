"""Sessions that the first release saved replay with the same replies at the same times.

Each `.jsonl` is that release's own `lab run FILE --json`. Neither file is ever regenerated. The
`admin` and `storm` sessions were chosen so that together they reach each kind of event, for each
of its reasons, that several hundred random sessions reached.
"""

import json
from pathlib import Path

import pytest

from lab.cli import main
from lab.console.history.replay import open_session

RELEASED = Path(__file__).parents[1] / "data" / "released"
SESSIONS = sorted(RELEASED.glob("*.lab"))


def records(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture(scope="module")
def released_kinds():
    lines = [line for path in RELEASED.glob("*.jsonl") for line in records(path.read_text("utf-8"))]
    return {event["kind"] for line in lines for event in line["events"]}


@pytest.mark.parametrize("path", SESSIONS, ids=lambda path: path.stem)
def test_a_released_session_replays_as_it_did(path, released_kinds, capsys):
    with pytest.raises(SystemExit) as ending:
        main(["run", str(path), "--json"])
    printed = capsys.readouterr()
    assert (ending.value.code, printed.err) == (0, "")

    def history(line):
        """Later releases may add fields, and kinds of event."""
        events = [event for event in line["events"] if event["kind"] in released_kinds]
        return line["input"], line["output"], line["now_ms"], events

    expected = records(path.with_suffix(".jsonl").read_text("utf-8"))
    assert list(map(history, records(printed.out))) == list(map(history, expected))


def test_a_released_session_opens_where_it_was_left_with_its_branches():
    session, warning = open_session(RELEASED / "in-the-past.lab")
    assert warning == ""
    for expected in json.loads((RELEASED / "in-the-past.opened.json").read_text("utf-8")):
        result = session.run(expected["input"])
        assert (result.output, result.now_ms) == (expected["output"], expected["now_ms"])
