"""The process behind one browser page of `lab web`."""

import sys
from pathlib import Path

from lab.console.history.scripts import open_session
from lab.i18n import set_language
from lab.tui.app import LabApp


def visit(start: str, trust: str, language: str) -> None:
    set_language(language)
    session, _warning = open_session(Path(start))
    session.may_write_files = trust == "owner"
    LabApp(session, autosave=session.may_write_files).run()


if __name__ == "__main__":
    visit(*sys.argv[1:])
