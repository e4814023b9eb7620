"""The tabs beside the topology. A panel is mounted when it is first opened, and only the one in
front is redrawn."""

from __future__ import annotations

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.message import Message
from textual.widget import AwaitMount, Widget

from lab.course.panel_names import PanelName
from lab.i18n import _
from lab.tui.palette import ACCENT, FAINT
from lab.tui.panels.panel import Panel
from lab.tui.panels.tab_order import PANELS, TITLES
from lab.tui.widgets.bar import Pressed


class TabStrip(Widget):
    """The top edge of the frame, with as many titles in it as fit around the current one."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._names: list[PanelName] = []
        self._current = ""

    def show(self, names: list[PanelName], current: str) -> None:
        if (names, current) != (self._names, self._current):
            self._names, self._current = names, current
            self.refresh()

    def render(self) -> Text:
        names, room = list(self._names), self.size.width - 5
        gap = 2 if _width_of(names, 2) <= room else 1
        while _width_of(names, gap) > room - 2 * (names != self._names) and len(names) > 1:
            names.pop(0 if self._current in names[-2:] and names[0] != self._current else -1)
        row = Text("╭", no_wrap=True)
        if names[:1] != self._names[:1]:
            row.append("‹", _pressing("next_panel(-1)", ACCENT))
        for name in names:
            style = f"bold underline {ACCENT}" if name == self._current else FAINT
            row.append(" " * (gap if name != names[0] else 1))
            row.append(_(TITLES[name]), _pressing(f"panel({name!r})", style))
        if names[-1:] != self._names[-1:]:
            beyond = self._names[self._names.index(names[-1]) + 1]
            row.append(" ›", _pressing(f"panel({beyond!r})", ACCENT))
        row.append(" ").append("─" * (self.size.width - row.cell_len - 2))
        return row.append("↕", _pressing("zoom", FAINT)).append("╮")

    def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("action"):
            self.post_message(Pressed(action))


def _pressing(action: str, style: str) -> Style:
    return Style.parse(style) + Style(meta={"action": action})


def _width_of(names: list[PanelName], gap: int) -> int:
    return sum(cell_len(_(TITLES[name])) + gap for name in names) - gap


class Tabs(Vertical):
    class PanelReady(Message):
        """A panel is mounted when it is first opened, and can be drawn only after that."""

    def __init__(self) -> None:
        super().__init__()
        self.strip = TabStrip()
        self.body = Container(id="panels")
        self.panels: dict[PanelName, Panel] = {kind.NAME: kind() for kind in PANELS}
        self.front = PANELS[0].NAME

    @property
    def panel(self) -> Panel:
        return self.panels[self.front]

    def compose(self) -> ComposeResult:
        yield self.strip
        with self.body:
            yield self.panel

    def focus_panel(self) -> None:
        parts = (part for part in self.screen.focus_chain if self.panel in part.ancestors_with_self)
        self.screen.set_focus(next(parts, self.screen.focused))

    def bring_forward(self, name: PanelName) -> None:
        if name == self.front:
            return
        self.panel.display = False
        self.front = name
        self.panel.display = True
        if self.panel.parent is None:
            self.call_later(self._announce, self.body.mount(self.panel))

    async def _announce(self, mounting: AwaitMount) -> None:
        await mounting
        self.post_message(self.PanelReady())
