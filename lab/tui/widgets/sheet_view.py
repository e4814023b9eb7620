"""A sheet on screen: it scrolls, and has a cursor with which to open a row."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from lab.explain.wrapping import rows_of
from lab.i18n import _
from lab.tui import palette
from lab.views.sheet import Row, Sheet, Span, Tone

STYLES: dict[Tone, Style] = {
    "": Style(),
    "dim": Style(color=palette.FAINT),
    "strong": Style(bold=True),
    "good": Style(color=palette.GOOD),
    "warn": Style(color=palette.DOUBT),
    "bad": Style(color=palette.BAD),
}
CURSOR = Style(reverse=True)
NOTICE = Style(color=palette.ACCENT, bold=True)
FAR = 10**6


class SheetView(ScrollView, can_focus=True):
    """Only the lines in sight are drawn. The cursor stays on its row as new rows arrive."""

    DEFAULT_CSS = """
    SheetView { height: 1fr; scrollbar-size: 1 1; overflow: auto auto; background: transparent; }
    """
    _ink = Style()

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", f"move(-{FAR})", show=False),
        Binding("end", "end", show=False),
        Binding("enter", "choose", show=False),
    ]

    @dataclass
    class Chosen(Message):
        row: Row

    @dataclass
    class Pointed(Message):
        hint: str

    class Resized(Message):
        pass

    class Released(Message):
        """A feed that was held is at its end again."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Row] = []
        self.cursor: int | None = None
        self._colours: dict[str, str] = {}
        self._is_feed = False
        self._at_end = True

    @property
    def room(self) -> int:
        """Space is left for the scroll bar, so that its coming and going moves nothing."""
        return max(self.size.width - 1, 1)

    @property
    def is_held(self) -> bool:
        """Whether it is a feed whose reader has gone back from the newest rows."""
        return self._is_feed and not self._at_end

    def display_sheet(
        self, sheet: Sheet, colours: dict[str, str], *, is_feed: bool, afresh: bool
    ) -> None:
        """A feed keeps its titles in sight, and follows its end until the user looks elsewhere."""
        follows = is_feed and (afresh or (self.cursor is None and self._at_end))
        pointed = None if self.cursor is None or afresh else self.lines[self.cursor]
        self.lines = [line for row in sheet for line in self._wrapped(row)]
        self._colours, self._is_feed = colours, is_feed
        widest = max((cell_len(line.text) for line in self.lines), default=0)
        self.virtual_size = Size(widest, len(self.lines))
        was_at, self.cursor = self.cursor, self._find(pointed)
        # At once: a scroll that waited for the next repaint could land on another sheet.
        if follows:
            self._show_row(self.max_scroll_y)
            self._at_end = True
        elif afresh:
            self.scroll_to(0, 0, animate=False, immediate=True, force=True)
        elif was_at is not None and self.cursor is not None:
            self._show_row(self.scroll_offset.y + self.cursor - was_at)
            self._at_end = self.scroll_offset.y >= self.max_scroll_y
        self.refresh()

    def _show_row(self, row: int) -> None:
        self.scroll_to(y=row, animate=False, immediate=True, force=True)

    def point_at(self, opens: str) -> None:
        self._point(self._find(Row(opens=opens)))

    def _find(self, row: Row | None) -> int | None:
        if row is None or not self.lines:
            return None
        if not (row.opens or row.runs):
            return min(self.cursor or 0, len(self.lines) - 1)
        same = [
            index
            for index, line in enumerate(self.lines)
            if (line.opens, line.runs) == (row.opens, row.runs)
        ]
        return min(same, key=lambda index: abs(index - (self.cursor or 0)), default=None)

    def _wrapped(self, row: Row) -> list[Row]:
        if not row.is_prose or cell_len(row.text) <= self.room:
            return [row]
        lines = rows_of(row.text, self.room - row.indent)
        return [
            replace(row, spans=[Span(" " * row.indent * bool(index) + line, row.spans[0].tone)])
            for index, line in enumerate(lines)
        ]

    def _index_at(self, y: int) -> int:
        is_title = y == 0 and self._is_feed and self.lines and not self.lines[0].is_prose
        return 0 if is_title else y + self.scroll_offset.y

    def _is_notice(self, y: int) -> bool:
        return self.is_held and y == self.size.height - 1 > 1

    def render_lines(self, crop: Region) -> list[Strip]:
        self._ink = self.rich_style  # too slow to work out for every row
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        index, base, width = self._index_at(y), self._ink, self.size.width
        if self._is_notice(y):
            notice = Segment(_("▼ Held still. Go to the newest"), base + NOTICE)
            return Strip([notice]).crop_extend(0, width, base)
        if index >= len(self.lines):
            return Strip.blank(width, base)
        spans = self.lines[index].spans
        if index == self.cursor and self.has_focus:
            base += CURSOR
            segments = [Segment(span.text, base) for span in spans]
        else:
            segments = [Segment(span.text, base + self._style(span)) for span in spans]
        left = self.scroll_offset.x
        return Strip(segments).crop_extend(left, left + width, base)

    def _style(self, span: Span) -> Style:
        colour = self._colours.get(span.node)
        return Style.parse(colour) + STYLES[span.tone] if colour else STYLES[span.tone]

    def _point(self, index: int | None) -> None:
        self.cursor = index
        if index is not None:
            covered = int(self._is_feed)  # by the titles at the top, and the notice at the bottom
            lowest = index + covered + 1 - self.size.height
            self._show_row(max(min(self.scroll_offset.y, index - covered), lowest))
        self.post_message(self.Pointed("" if index is None else self.lines[index].hint))
        self.refresh()

    def action_move(self, by: int) -> None:
        if not self.lines:
            return
        if self.cursor is None and abs(by) < FAR:
            top = self.scroll_offset.y
            in_sight = range(top, min(top + self.size.height, len(self.lines)))
            openable = [i for i in in_sight if self.lines[i].opens or self.lines[i].runs] or [top]
            index = openable[-1 if by < 0 else 0]
        else:
            index = (self.cursor or 0) + by
        self._point(min(max(index, 0), len(self.lines) - 1))

    def action_page(self, by: int) -> None:
        if self.cursor is None:
            self.action_move(by)
        self.action_move(by * max(self.size.height - 1, 1))

    def action_end(self) -> None:
        self._point(None)
        self._show_row(self.max_scroll_y)

    def action_choose(self) -> None:
        if self.cursor is not None:
            self.post_message(self.Chosen(self.lines[self.cursor]))

    def on_click(self, event: events.Click) -> None:
        """The second half of a double click would land on whatever the first has opened."""
        offset = event.get_content_offset(self)
        if offset is None or event.chain > 1:
            return
        if self._is_notice(offset.y):
            self.action_end()
        elif (index := self._index_at(offset.y)) < len(self.lines):
            self._point(index)
            self.action_choose()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        index = self._index_at(event.y)
        self.post_message(
            self.Pointed(self.lines[index].hint if 0 <= index < len(self.lines) else "")
        )

    def on_leave(self) -> None:
        self.post_message(self.Pointed(""))

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        was_held, self._at_end = self.is_held, new_value >= self.max_scroll_y
        if was_held and self._at_end:
            self.post_message(self.Released())

    def watch_show_vertical_scrollbar(self) -> None:
        self.vertical_scrollbar.position = self.scroll_y  # Textual does not, while it is hidden

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def on_show(self) -> None:
        """A hidden view has no size, and coming back at the old one is no resize to Textual."""
        self.post_message(self.Resized())

    def on_hide(self) -> None:
        self.post_message(self.Pointed(""))

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self._point(None)
