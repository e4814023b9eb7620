"""`lab open`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Argument

from lab.cli.options import RulesFile, read_rules
from lab.cli.screen import require_terminal
from lab.console.history.replay import open_session
from lab.console.lines import seconds
from lab.errors import LabError
from lab.i18n import _


def open_(
    file: Annotated[Path | None, Argument(help="Written by :save. [default: the last one]")] = None,
    rules_file: RulesFile = None,
) -> None:
    """Open a saved session on the screen, or resume the last one."""
    from rich.console import Console

    from lab.console.history.last_session import (
        has_last_session,
        last_session_path,
        recent_folder,
        recent_sessions,
    )
    from lab.tui.app import LabApp

    if file is None and not has_last_session():
        raise LabError(_("There is no session to resume. Start one with `lab`."))
    rules = read_rules(rules_file)
    with Console(stderr=True).status(_("Replaying the session. Ctrl+C stops.")):
        session, warning = open_session(file or last_session_path(), rules)
    require_terminal()
    notes = [_("Resumed at {time}.").format(time=seconds(session.world.now_ms))]
    if file is None and len(recent_sessions()) > 1:
        notes.append(_("Other recent sessions are in {folder}").format(folder=recent_folder()))
    LabApp(session, notes=[*notes, warning] if warning else notes).run()
