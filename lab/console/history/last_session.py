"""The last session, which survives a crash or a closed terminal."""

from __future__ import annotations

from itertools import count
from pathlib import Path

from lab.console.history import session_file
from lab.console.history.session import Session
from lab.errors import LabError
from lab.files import data_folder, read_text
from lab.i18n import _


def last_session_path() -> Path:
    return data_folder() / "last-session.lab"


def has_last_session() -> bool:
    try:
        return last_session_path().is_file()
    except OSError:
        return False


class Autosave:
    """Writes only once the user has changed the session, so that looking at one loses nothing."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._saved = session.recording()
        self._has_complained = False

    def save(self) -> str:
        """Gives a note for the user, if there is anything to say."""
        recording, path = self._session.recording(), last_session_path()
        if recording == self._saved:
            return ""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            note = _set_aside_if_damaged(path)
            session_file.write(path, recording)
        except (OSError, LabError):
            first_time, self._has_complained = not self._has_complained, True
            note = _("{folder} cannot be written to. Keep this session with :save FILE")
            return note.format(folder=path.parent) if first_time else ""
        self._saved = recording
        return note


def _set_aside_if_damaged(path: Path) -> str:
    try:
        if path.exists():
            session_file.read(read_text(path))
    except LabError:
        names = (path.with_name(f"damaged-session-{number}.lab") for number in count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        return _("The last session was damaged. It is kept as {file}").format(file=kept)
    return ""
