"""What every chapter's class is given. Each then names whichever other parts it builds on."""

from __future__ import annotations

from dataclasses import dataclass

from lab.node.cluster.view import View
from lab.node.ports import Clock, Witness
from lab.node.settings import Settings


@dataclass(slots=True, eq=False)
class Chapter:
    view: View
    clock: Clock
    settings: Settings
    witness: Witness
