"""The selected node's log."""

from __future__ import annotations

import re

from lab.console.history.session import Session
from lab.explain.packet_names import name_of
from lab.i18n import N_, _
from lab.protocol.display import printable
from lab.sim import names
from lab.sim.world import World
from lab.tui.panels.sheet_panel import SheetPanel
from lab.views.examples import failover_ms, master_to_kill, node_to_start, run_line
from lab.views.server_log import timed_lines
from lab.views.sheet import Row, Sheet, Span, Tone, node_span, prose

LINES_SHOWN = 100
WHOLE_STAMP_WIDTH = 100  # a narrower panel leaves out the process id and the date, and shortens ids
LEVELS: dict[str, Tone] = {"#": "warn", "-": "dim", ".": "dim"}


class LogsPanel(SheetPanel):
    NAME = "logs"
    TITLE = N_("Logs")
    HELP = N_(
        "What the selected node, or the one named in the box, has logged, in Redis's own words. "
        "M is a master and S a replica; # is a warning, * a notice, - verbose and . debug. "
        "Each line starts with the lab's time in seconds, as in the other panels. A narrow panel "
        "writes a node's name in place of its id; :log prints the lines whole."
    )
    PLACEHOLDER = N_("a node, or select one")

    def __init__(self) -> None:
        super().__init__()
        # Writing a log walks the whole journal, so it is done again only after a new event.
        self._written_for: tuple[object, ...] = ()
        self._sheet: Sheet = []

    def sheet(self, session: Session, selected: str, words: str, width: int) -> Sheet:
        world = session.world
        if not world.servers:
            advice = _("There is no node to keep a log. Try :start {node}.")
            return [prose(advice.format(node=node_to_start(world)))]
        name = names.find_server(world, words).name if words else selected
        if name not in world.servers:
            name = max(world.servers.values(), key=lambda server: server.state == "running").name
        wanted = (world, world.journal.last_id, name, width)
        if wanted != self._written_for:
            self._written_for, self._sheet = wanted, _log_sheet(world, name, width)
        return self._sheet

    def is_feed(self, words: str) -> bool:
        return True


def _log_sheet(world: World, name: str, width: int) -> Sheet:
    title = Row([Span(_("Log of") + " ", "dim"), node_span(world, name)])
    lines = timed_lines(world, name)
    rows = [_row(world, at_ms, line, width) for at_ms, line in lines[-LINES_SHOWN:]]
    if len(lines) > LINES_SHOWN:
        rows.insert(0, prose(_("… older lines are left out"), "dim"))
    return [title, *(rows or _advice(world, name))]


def _advice(world: World, name: str) -> Sheet:
    rows = [prose(_("It has logged nothing since the run began."))]
    if other := master_to_kill(world, but=name):
        advice = _("Try :kill {node} and then {run}.")
        rows.append(prose(advice.format(node=other, run=run_line(failover_ms(world)))))
    return rows


def _row(world: World, at_ms: int, line: str, width: int) -> Row:
    process, _day, _month, _year, _time, level, text = line.split(" ", 6)
    if width < WHOLE_STAMP_WIDTH:
        text = re.sub(r"\b[0-9a-f]{40}\b", lambda found: f"<{name_of(world, found[0])}>", text)
        line = f"{process[-1]} {level} {text}"
    row = prose(printable(f"{at_ms / 1000:.3f} {line}"), LEVELS.get(level, ""))
    row.indent = 2
    return row
