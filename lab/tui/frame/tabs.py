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

from lab.i18n import _
from lab.tui.palette import ACCENT, FAINT
from lab.tui.panels.panel import Panel
from lab.tui.panels.tab_order import PANELS
from lab.tui.widgets.bar import Pressed


class TabStrip(Widget):
    """The top edge of the frame, with as many titles in it as fit around the current one."""

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._titles: list[str] = []
        self._current = ""

    def show(self, titles: list[str], current: str) -> None:
        if (titles, current) != (self._titles, self._current):
            self._titles, self._current = titles, current
            self.refresh()

    def render(self) -> Text:
        titles, room = list(self._titles), self.size.width - 5
        gap = 2 if _width_of(titles, 2) <= room else 1
        while _width_of(titles, gap) > room - 2 * (titles != self._titles) and len(titles) > 1:
            titles.pop(0 if self._current in titles[-2:] and titles[0] != self._current else -1)
        row = Text("╭", no_wrap=True)
        if titles[:1] != self._titles[:1]:
            row.append("‹", _pressing("next_panel(-1)", ACCENT))
        for title in titles:
            style = f"bold underline {ACCENT}" if title == self._current else FAINT
            row.append(" " * (gap if title != titles[0] else 1))
            row.append(_(title), _pressing(f"panel({title!r})", style))
        if titles[-1:] != self._titles[-1:]:
            beyond = self._titles[self._titles.index(titles[-1]) + 1]
            row.append(" ›", _pressing(f"panel({beyond!r})", ACCENT))
        row.append(" ").append("─" * (self.size.width - row.cell_len - 2))
        return row.append("↕", _pressing("zoom", FAINT)).append("╮")

    def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("action"):
            self.post_message(Pressed(action))


def _pressing(action: str, style: str) -> Style:
    return Style.parse(style) + Style(meta={"action": action})


def _width_of(titles: list[str], gap: int) -> int:
    return sum(cell_len(_(title)) + gap for title in titles) - gap


class Tabs(Vertical):
    """Panels are named by their untranslated titles."""

    class PanelReady(Message):
        """A panel is mounted when it is first opened, and can be drawn only after that."""

    def __init__(self) -> None:
        super().__init__()
        self.strip = TabStrip()
        self.body = Container(id="panels")
        self.panels: dict[str, Panel] = {kind.TITLE: kind() for kind in PANELS}
        self.front = PANELS[0].TITLE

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

    def bring_forward(self, title: str) -> None:
        if title == self.front:
            return
        self.panel.display = False
        self.front = title
        self.panel.display = True
        if self.panel.parent is None:
            self.call_later(self._announce, self.body.mount(self.panel))

    async def _announce(self, mounting: AwaitMount) -> None:
        await mounting
        self.post_message(self.PanelReady())
