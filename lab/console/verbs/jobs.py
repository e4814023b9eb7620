"""Tools and commands that are running in the background."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lab.console.commands import Command
from lab.console.jobs import ToolRun
from lab.console.task import Finished, Task
from lab.console.verbs.verb_table import verb
from lab.i18n import N_, _

if TYPE_CHECKING:
    from lab.console.console import Console


def _latest_tool(console: Console) -> ToolRun | None:
    runs = (task for task in reversed(console.background) if isinstance(task, ToolRun))
    return console.asking or next((run for run in runs if run.is_alive), None)


@verb(":wait", N_("Wait for the redis-cli tool that is running in the background."))
def wait(console: Console) -> Task | str:
    run = _latest_tool(console)
    return run.wait(console) if run else _("No tool is running.")


@verb(":interrupt", N_("Stop a tool or a waiting command where it stands, as Ctrl-C does."))
def interrupt(console: Console) -> Task | str:
    if run := _latest_tool(console):
        outcome = run.interrupt(console)
        outcome.notes.append(_("Interrupted {command}").format(command=run.title))
        return Finished(outcome)
    for task in reversed(console.background):
        if isinstance(task, Command) and task.is_alive:
            task.interrupt(console)
            return _("Interrupted {command}").format(command=task.title)
    return _("Nothing is running.")
