"""What every tab has in common."""

from __future__ import annotations

from typing import ClassVar

from textual.widget import Widget

from lab.console.history.session import Session
from lab.course.panel_names import PanelName


class Panel(Widget):
    """A view of the session. It keeps no cluster state of its own, so a rewind needs no care."""

    NAME: ClassVar[PanelName]
    TITLE: ClassVar[str]  # untranslated, as is HELP
    HELP: ClassVar[str]

    def show(self, session: Session, selected: str) -> None:
        """Redraw. `selected` is the address of the selected node, or empty."""
        raise NotImplementedError
