"""What each node thinks of the others, and what it is counting down to."""

from __future__ import annotations

from lab.console.history.session import Session
from lab.console.verbs.views import matrix_for
from lab.i18n import N_
from lab.tui.panels.sheet_panel import SheetPanel
from lab.views.sheet import BLANK, Sheet
from lab.views.timers import timer_sheet

TIMERS_SHOWN = 8


class BeliefsPanel(SheetPanel):
    NAME = "beliefs"
    TITLE = N_("Beliefs")
    HELP = N_(
        "Each row is what one node believes about the node above each column, and about one slot. "
        "A star marks a belief that most nodes do not share, and +1 counts the failure reports "
        "held. Below are the timers that are running. Try :kill 7000, and then go round by round. "
        "Type a key or a slot in the box to follow it."
    )
    PLACEHOLDER = N_("a key or slot to follow")

    def sheet(self, session: Session, selected: str, words: str, width: int) -> Sheet:
        world = session.world
        matrix = matrix_for(session.console, words, selected)
        timers = timer_sheet(world, world.servers.values(), width, TIMERS_SHOWN)
        return matrix.grid(width) + ([BLANK, *timers] if timers else []) + matrix.notes()
