"""What each node thinks of the others, and what it is counting down to."""

from __future__ import annotations

from lab.console.history.session import Session
from lab.console.verbs.views import matrix_for
from lab.explain.wrapping import rows_of
from lab.i18n import N_
from lab.tui.panels.sheet_panel import SheetPanel
from lab.views.camps import camps_sheet
from lab.views.sheet import BLANK, Sheet
from lab.views.timers import timer_sheet

TIMERS_SHOWN = 8


class BeliefsPanel(SheetPanel):
    NAME = "beliefs"
    TITLE = N_("Beliefs")
    HELP = N_(
        "When the nodes disagree, each camp comes first, with what it believes. In the grid, each "
        "row is what one node believes about the node above each column, and about one slot. "
        "A star marks a belief that most nodes do not share, and +1 counts the failure reports "
        "held. Below are the timers that are running. Kill a master, and then go round by round. "
        "Type a key or a slot in the box to follow it."
    )
    PLACEHOLDER = N_("a key or slot to follow")

    def sheet(self, session: Session, selected: str, words: str, width: int) -> Sheet:
        world = session.world
        matrix = matrix_for(session.console, words, selected)
        timers = timer_sheet(world, world.servers.values(), width, TIMERS_SHOWN)
        camps = camps_sheet(matrix)
        rows_wanted = sum(len(rows_of(row.text, width)) for row in camps) + 1 + len(world.servers)
        grid = matrix.grid(width, is_crowded=bool(camps) and rows_wanted > self.view.size.height)
        return camps + grid + ([BLANK, *timers] if timers else []) + matrix.notes()
