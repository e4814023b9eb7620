"""What has been decided, in plain sentences. Choosing one asks why it happened."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.strip import Strip

from lab.course.panel_names import PanelName
from lab.explain.sentences import sentence
from lab.i18n import N_, _
from lab.protocol.display import printable
from lab.protocol.events import Event
from lab.sim.world import World
from lab.tui.palette import FAINT
from lab.tui.panels.event_marks import mark_of
from lab.tui.panels.like_events import Entry, entries_of
from lab.tui.widgets.messages import RunLine
from lab.tui.widgets.text_log import TextLog
from lab.views.sheet import node_runs

EVENTS_READ = 1000
ENTRIES_SHOWN = 60


class EventLog(TextLog, can_focus=True):
    NAME: ClassVar[PanelName] = "events"
    TITLE = N_("Events")
    HELP = N_(
        "The latest faults and decisions, with their times in seconds. Click one, or choose it "
        "with the arrow keys and Enter, to see why it happened. :events lists earlier ones."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
        Binding("enter", "ask_why"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._entries: list[Entry] = []
        self._cursor = 0
        self._latest: tuple[World, list[Event]] | None = None
        self._is_held = False

    def show(self, world: World, latest: list[Event]) -> None:
        """While the reader has scrolled back, the lines hold still. A rewind makes a new world."""
        before, self._latest = self._latest, (world, latest)
        if before is None or before[0] is not world:
            self._is_held = False
        if before == self._latest:
            return
        if self._is_held:
            self.border_subtitle = _("▼ Scroll down for newer ones")
        else:
            self._write(world, latest)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        was_held, self._is_held = self._is_held, new_value < self.max_scroll_y
        if was_held and not self._is_held and self._latest:
            self.call_later(self._catch_up)

    def _catch_up(self) -> None:
        if self._latest:
            self._write(*self._latest)

    def follow(self) -> None:
        super().follow()
        self._is_held = False

    def _write(self, world: World, latest: list[Event]) -> None:
        every = entries_of(latest)
        entries, shown = every[-ENTRIES_SHOWN:], self._entries
        older = _(":events lists older ones") if len(every) > len(entries) else None
        if older != self.border_subtitle:  # setting it repaints the frame
            self.border_subtitle = older
        if entries == shown and self.paragraphs:
            return
        self._entries, self._cursor = entries, max(len(entries) - 1, 0)
        time_width = len(f"{latest[-1].at_ms / 1000:.1f}") if latest else 0
        indent, self.hanging_indent = self.hanging_indent, time_width + 3 if latest else 0
        if not latest:
            self.replace([Text(_("No faults or decisions yet."), FAINT)])
        elif shown and entries[: len(shown)] == shown and indent == self.hanging_indent:
            self.add(_paragraph(world, entry, time_width) for entry in entries[len(shown) :])
        else:
            self.replace(_paragraph(world, entry, time_width) for entry in entries)
        self.follow()

    def render_line(self, y: int) -> Strip:
        strip, row = super().render_line(y), y + self.scroll_offset.y
        if self.has_focus and row < len(self.rows) and self.rows[row][0] == self._cursor:
            return strip.apply_style(Style(reverse=True))
        return strip

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or event.chain > 1:
            return
        if (row := offset.y + self.scroll_offset.y) < len(self.rows):
            self._cursor = self.rows[row][0]
            self.action_ask_why()

    def action_move(self, places: int) -> None:
        self._cursor = min(max(self._cursor + places, 0), len(self.paragraphs) - 1)
        if rows := [row for row, (index, _text) in enumerate(self.rows) if index == self._cursor]:
            self.scroll_to_region(Region(0, rows[0], 1, len(rows)), animate=False)
        self.refresh()

    def action_ask_why(self) -> None:
        if self._entries:
            self.post_message(RunLine(f":why #{self._entries[self._cursor].event.id}"))
            self.refresh()


def _paragraph(world: World, entry: Entry, time_width: int) -> Text:
    event, subjects, repeats = entry
    if subjects:
        event = replace(event, subject=node_runs(world, subjects))
    mark = mark_of(event.kind)
    return Text.assemble(
        (f"{event.at_ms / 1000:{time_width}.1f} ", FAINT),
        (mark.glyph, mark.style),
        " ",
        printable(sentence(world, event)),
        (" " + _("(and {count} more)").format(count=repeats) if repeats else "", FAINT),
    )
