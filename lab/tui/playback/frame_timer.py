"""When the next frame is due. Frames stop when nothing moves, and always make way for a key."""

from __future__ import annotations

from collections.abc import Callable
from time import monotonic

from textual.timer import Timer
from textual.widget import Widget

FRAME_S = 1 / 20
BREATH_S = 0.003  # between the slices of a long line
KEY_PRIORITY_S = 0.04  # long enough for a key to be handled and painted
MAX_FRAME_S = 0.25  # a longer wait, such as a suspended terminal, is not made up for


class FrameTimer:
    def __init__(self, owner: Widget, on_frame: Callable[[float], None]) -> None:
        """`on_frame` gets the seconds since the last frame, and must `request` the next."""
        self._owner, self._on_frame = owner, on_frame
        self._timer: Timer | None = None
        self._last_s = self._last_key_s = 0.0

    def request(self, delay_s: float = FRAME_S) -> None:
        if self._timer is None:
            self._timer = self._owner.set_timer(delay_s, self._fire)

    def restart(self) -> None:
        self._last_s = monotonic()

    def make_way(self) -> None:
        """A key that is held down does not stop the frames altogether."""
        if self._last_key_s < self._last_s:
            self._last_key_s = monotonic()

    def _fire(self) -> None:
        self._timer, now_s = None, monotonic()
        if (wait_s := self._last_key_s + KEY_PRIORITY_S - now_s) > 0:
            self.request(wait_s)
            return
        elapsed_s, self._last_s = min(now_s - self._last_s, MAX_FRAME_S), now_s
        self._on_frame(elapsed_s)
