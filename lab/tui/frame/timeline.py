"""The session from start to end as one line, to scrub along."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.widget import Widget

from lab.console.history.position import Position
from lab.console.history.session import Session
from lab.i18n import N_
from lab.protocol.events import Event
from lab.tui.palette import ACCENT, FAINT
from lab.tui.panels.event_marks import Mark, heaviest, mark_of
from lab.tui.widgets.messages import RunLine

MIN_SPAN_MS = 20_000
LABEL_WIDTH = 10
START_MS = -1  # before the first line, which may act at 0 ms. It has the first cell to itself


class Timeline(Widget, can_focus=True):
    TITLE = N_("Timeline")
    HELP = N_(
        "The session so far: ✕ a fault, + a repair, ? PFAIL, ! FAIL, ◆ a vote, ★ a promotion, "
        "▲ a slot move, ▼ lost writes. ● is now, and the dashes after it are the future, which is "
        "kept. Click or drag to go to a moment. The arrow keys move along it, and up and down jump "
        "from mark to mark. Acting in the past starts a branch."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "scrub(-1)"),
        Binding("right", "scrub(1)"),
        Binding("up", "jump(-1)"),
        Binding("down", "jump(1)"),
        Binding("home", f"seek({START_MS})"),
        Binding("end", "seek(None)"),
    ]
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self._now_ms = self._end_ms = 0
        self._events: Sequence[Event] = ()

    def show(self, session: Session, happenings: Sequence[Event]) -> None:
        self._now_ms = START_MS if session.position == Position(0) else session.world.now_ms
        self._end_ms, self._events = session.end_ms, happenings
        self.refresh()

    @property
    def _cells(self) -> int:
        return max(self.size.width - LABEL_WIDTH, 3)

    @property
    def _cell_ms(self) -> float:
        return max(self._end_ms, MIN_SPAN_MS) / (self._cells - 2)

    def _cell_of(self, time_ms: int) -> int:
        return 0 if time_ms < 0 else 1 + round(min(time_ms, self._end_ms) / self._cell_ms)

    def _marked(self) -> dict[int, list[Event]]:
        """By cell."""
        found: dict[int, list[Event]] = {}
        for event in self._events:
            if mark_of(event.kind).weight:
                found.setdefault(self._cell_of(event.at_ms), []).append(event)
        return found

    def render(self) -> Text:
        now, end = self._cell_of(self._now_ms), self._cell_of(self._end_ms)
        track = [
            Mark("━", ACCENT, 0) if cell < now else Mark("╌" if cell <= end else "·", FAINT, 0)
            for cell in range(self._cells)
        ]
        for cell, happenings in self._marked().items():
            track[cell] = mark_of(heaviest(happenings).kind)
        track[now] = Mark("●", "bold", 0)
        label = f"{self._end_ms / 1000:.1f} s".rjust(LABEL_WIDTH)
        return Text.assemble(*(mark[:2] for mark in track), (label, FAINT), no_wrap=True)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self.capture_mouse()
        self._go_to_pointer(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.app.mouse_captured is self and event.delta_x:
            self._go_to_pointer(event)

    def on_mouse_up(self) -> None:
        self.release_mouse()

    def _go_to_pointer(self, event: events.MouseEvent) -> None:
        """A mark stands for its event, and the cell before it for the moment before."""
        cell, marked = event.get_content_offset_capture(self).x, self._marked()
        if cell in marked:
            self.action_seek(heaviest(marked[cell]).at_ms)
        elif cell + 1 in marked:
            self.action_seek(marked[cell + 1][0].at_ms - 1)
        else:
            self.action_seek(round((cell - 1) * self._cell_ms))

    def action_scrub(self, cells: int) -> None:
        self.action_seek(self._now_ms + round(cells * self._cell_ms))

    def action_jump(self, direction: int) -> None:
        marked = [event.at_ms for event in self._events if mark_of(event.kind).weight]
        if direction < 0:
            self.action_seek(max((at for at in marked if at < self._now_ms), default=START_MS))
        else:
            self.action_seek(min((at for at in marked if at > self._now_ms), default=None))

    def action_seek(self, time_ms: int | None) -> None:
        if time_ms is None or time_ms >= self._end_ms:
            self.post_message(RunLine(":seek end"))
        elif time_ms >= 0:
            self.post_message(RunLine(f":seek {time_ms / 1000:.3f}s"))
        elif self._now_ms != START_MS:
            self._now_ms = START_MS  # so that a drag asks once
            self.post_message(RunLine(":seek 0s"))
            self.post_message(RunLine(":rewind 1ms"))
