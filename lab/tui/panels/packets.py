"""The packets as they arrive, and any one of them opened."""

from __future__ import annotations

from lab.console.history.session import Session
from lab.i18n import N_
from lab.tui.panels.sheet_panel import SheetPanel
from lab.views.dissect import dissect
from lab.views.packets import HELD, LOAD, packet_sheet
from lab.views.sheet import Sheet

PACKETS_SHOWN = 60


class PacketsPanel(SheetPanel):
    NAME = "packets"
    TITLE = N_("Packets")
    HELP = N_(
        "The latest packets. Enter or a click opens one, with its fields beside its bytes. Filter "
        "by node, type (fail, vote) or channel (bus, replication, client); a minus hides (-ping "
        "-pong), and load gives each node's bytes per second. :hold A B holds the link between "
        "two nodes, held lists what waits, and :release lets the oldest through."
    )
    PLACEHOLDER = N_("filter: NODE fail bus -ping")

    def sheet(self, session: Session, selected: str, words: str, width: int) -> Sheet:
        if words.startswith("#"):
            return dissect(session.world, words, width)
        return packet_sheet(session.world, words.split(), width, PACKETS_SHOWN)

    def is_feed(self, words: str) -> bool:
        return not words.startswith("#") and not {LOAD, HELD} & set(words.lower().split())
