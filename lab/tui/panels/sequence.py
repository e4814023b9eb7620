"""The sequence diagram."""

from __future__ import annotations

from lab.console.history.session import Session
from lab.console.verbs.views import sequence_view
from lab.i18n import N_
from lab.tui.panels.sheet_panel import SheetPanel
from lab.views.dissect import dissect
from lab.views.sheet import Sheet

STEPS_SHOWN = 80


class SequencePanel(SheetPanel):
    NAME = "sequence"
    TITLE = N_("Sequence")
    HELP = N_(
        "Nodes are columns, and time runs down. An arrow is a packet, ◆ a decision and ✕ a fault. "
        "Enter or a click opens a packet, or asks why a decision was taken. Routine traffic is "
        "hidden unless it led to a decision. In the box, all shows it, names of nodes, or client, "
        "choose the columns, and a time (5s) says how far back to go."
    )
    PLACEHOLDER = N_("show: all  NODE…  client  5s")

    def sheet(self, session: Session, selected: str, words: str, width: int) -> Sheet:
        if words.startswith("#"):
            return dissect(session.world, words, width)
        return sequence_view(session.world, words.split(), width, STEPS_SHOWN)

    def is_feed(self, words: str) -> bool:
        return not words.startswith("#")
