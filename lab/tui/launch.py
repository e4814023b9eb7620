"""Starts the screen in a process of its own, on a session that another process has written."""

from pathlib import Path

from lab.console.history.replay import open_session
from lab.i18n import set_language
from lab.tui.app import LabApp


def show_session_file(path: str, trust: str, language: str) -> None:
    """The arguments are words of a command line. Only the trust "owner" may write files."""
    set_language(language)
    session, _warning = open_session(Path(path))
    session.may_write_files = trust == "owner"
    LabApp(session, autosave=session.may_write_files).run()
