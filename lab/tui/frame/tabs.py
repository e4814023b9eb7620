"""The tabs beside the topology. A panel is mounted when it is first opened, and only the one in
front is redrawn."""

from __future__ import annotations

from itertools import combinations, pairwise

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.geometry import Size
from textual.message import Message
from textual.widget import AwaitMount, Widget

from lab.course.panel_names import PanelName
from lab.i18n import _
from lab.tui.palette import ACCENT, FAINT
from lab.tui.panels.panel import Panel
from lab.tui.panels.tab_order import PANELS, TITLES
from lab.tui.widgets.bar import Pressed

MAX_ROWS = 2
EDGES = len("╭  ╮")
ARROW = len("‹ ")


class TabStrip(Widget):
    """The top edge of the frame, with every title in it, on two rows if one is too short.

    Where even that is too much, it has the row of the current title, and arrows to the others.
    """

    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[list[PanelName], str, int, bool] = ([], "", 0, False)
        self._rows: list[Text] = []

    def show(self, names: list[PanelName], current: PanelName, *, is_cramped: bool) -> None:
        width = self.size.width
        if not width or self._shown == (names, current, width, is_cramped):
            return
        self._shown = names, current, width, is_cramped
        rows = _evenly(names, width - EDGES)
        if len(rows) > (1 if is_cramped else MAX_ROWS):
            row = next(row for row in _evenly(names, width - EDGES - ARROW) if current in row)
            self._rows = [self._edge(_with_arrows(names, row, current), "╭╮", zooms=True)]
        else:
            gap = 2 if all(_width_of(row, 2) < width - EDGES for row in rows) else 1
            self._rows = [
                self._edge(_titles(row, current, gap), ends, zooms=row is rows[-1])
                for row, ends in zip(rows, ("╭╮", "├┤"), strict=False)
            ]
        self.refresh(layout=len(self._rows) != self.size.height)

    def _edge(self, titles: Text, ends: str, *, zooms: bool) -> Text:
        line = Text.assemble(ends[0], " ", titles, " " + "─" * self.size.width, no_wrap=True)
        line.truncate(self.size.width - 1 - zooms, overflow="crop")
        return line.append("↕" * zooms, _pressing("zoom", FAINT)).append(ends[1])

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return max(len(self._rows), 1)

    def render(self) -> Text:
        return Text("\n", no_wrap=True).join(self._rows)

    def on_click(self, event: events.Click) -> None:
        if event.chain == 1 and (action := event.style.meta.get("action")):
            self.post_message(Pressed(action))


def _evenly(names: list[PanelName], room: int) -> list[list[PanelName]]:
    """As few rows as fit, as near to the same width as can be."""

    def widest(rows: list[list[PanelName]]) -> int:
        return max(_width_of(row, 1) for row in rows)

    for count in range(len(names)):
        ways = (
            [names[start:end] for start, end in pairwise((0, *cuts, len(names)))]
            for cuts in combinations(range(1, len(names)), count)
        )
        if widest(rows := min(ways, key=widest)) <= room:
            return rows
    return [[name] for name in names]


def _titles(names: list[PanelName], current: PanelName, gap: int) -> Text:
    styles = {current: f"bold underline {ACCENT}"}
    return Text(" " * gap).join(
        Text.assemble((_(TITLES[name]), _pressing(f"panel({name!r})", styles.get(name, FAINT))))
        for name in names
    )


def _with_arrows(names: list[PanelName], row: list[PanelName], current: PanelName) -> Text:
    before, after = names[: names.index(row[0])], names[names.index(row[-1]) + 1 :]
    return Text.assemble(
        *(("‹", _pressing(f"panel({name!r})", ACCENT)) for name in before[-1:]),
        _titles(row, current, 1),
        *(("›", _pressing(f"panel({name!r})", ACCENT)) for name in after[:1]),
    )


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
