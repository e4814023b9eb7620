"""`lab`, with no subcommand."""

from __future__ import annotations

import os
import sys
from typing import Annotated

from typer import Context, Exit, Option

from lab.cli.options import with_setup
from lab.console.history.session import Session
from lab.errors import LabError
from lab.i18n import _
from lab.topology.setup import Setup

Version = Annotated[bool, Option("--version", help="Print the version, and exit.")]


@with_setup
def screen(context: Context, setup: Setup, version: Version = False) -> None:
    """A Redis Cluster that you can pause, rewind, break and ask "why?"."""
    if version:
        from importlib import metadata

        print("Cluster Lab", metadata.version("redis-cluster-lab"))
        raise Exit
    if name := context.invoked_subcommand:
        if setup != Setup():
            raise LabError(_("Put the cluster's options after `{command}`.").format(command=name))
        return
    require_terminal()
    from lab.console.history.last_session import has_last_session
    from lab.tui.app import LabApp

    notes = [_("To resume your last session instead, quit and run: lab open")] * has_last_session()
    LabApp(Session(setup), notes=notes).run()


def require_terminal() -> None:
    """Under `lab web` the browser is the terminal, and Textual is told so by its driver."""
    if not (os.environ.get("TEXTUAL_DRIVER") or (sys.stdin.isatty() and sys.stdout.isatty())):
        raise LabError(
            _(
                "The screen needs a terminal. Without one, `lab run FILE` runs console lines, "
                "and `lab web` shows the screen in a browser."
            )
        )
