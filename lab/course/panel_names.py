"""The names by which a lesson's `panel:` asks for a panel. Lesson files hold them, so they stay.

The screen knows each panel by its name here, and a panel's title is free to change.
"""

from typing import Literal

PanelName = Literal[
    "route", "story", "events", "beliefs", "packets", "sequence", "keys", "ledger", "logs", "node"
]
