"""What every chapter's class is given. Each then names whichever other parts it builds on."""

from __future__ import annotations

from lab.node.cluster.view import View
from lab.node.part import part
from lab.node.ports import Clock, Witness
from lab.node.settings import Settings


@part
class Chapter:
    """Its view, the time, its settings, and someone to tell."""

    view: View
    clock: Clock
    settings: Settings
    witness: Witness
