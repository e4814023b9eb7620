"""Running a whole file: a script of console lines, or a saved session."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from lab.console.history import session_file
from lab.console.history.replay import Replay
from lab.console.history.session import Result, Session
from lab.errors import LabError
from lab.files import read_text
from lab.i18n import _
from lab.node.profiles import Rules


def run_script(session: Session, lines: Iterable[str]) -> Iterator[Result]:
    """Stops at the first line that cannot be understood, with a LabError that gives its number."""
    number = 0
    for number, line in enumerate(lines, 1):
        try:
            if session_file.is_signature(line):
                raise LabError(_("A saved session starts here. Remove what is above it."))
            result = session.run(line)
        except LabError as error:
            raise _at_line(number, error) from None
        if result:
            yield result
    if session.awaits_more:
        raise _at_line(number, _("The last line ends in a backslash, and nothing follows."))


def _at_line(number: int, error: object) -> LabError:
    return LabError(_("line {number}: {error}").format(number=number, error=error))


def open_session(path: Path, rules: Rules | None = None) -> tuple[Session, str]:
    """The session where it was left, and a warning if it did not replay as it was recorded."""
    text = read_text(path)
    try:
        replay = Replay(session_file.read(text), rules)
    except LabError as error:
        raise LabError(f"{path}: {error}") from None
    for _result in replay:
        pass
    if position := replay.recording.position:
        replay.session.go_to(position)
    return replay.session, replay.warning
