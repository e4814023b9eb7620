"""Where the keys live."""

from __future__ import annotations

from lab.console.history.session import Session
from lab.i18n import N_
from lab.tui.panels.sheet_panel import SheetPanel
from lab.views.keys import Placement
from lab.views.sheet import Sheet

KEYS_SHOWN = 40


class KeysPanel(SheetPanel):
    NAME = "keys"
    TITLE = N_("Keys")
    HELP = N_(
        "The keys that each node holds, the commands it has served since it started, and how far "
        "each replica lags. A slot that is being moved shows both of its sides. Enter or a click "
        "opens a key or a slot, and so does typing one in the box. A pattern such as user:* "
        "lists the keys that match."
    )
    PLACEHOLDER = N_("a key, a slot or user:*")

    def sheet(self, session: Session, selected: str, words: str, width: int) -> Sheet:
        return Placement(session.world, width, KEYS_SHOWN).sheet(words)
