"""A place in a timeline."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Position:
    """Time alone would not say where: many lines can run within one millisecond."""

    lines_done: int
    next_line_at_ms: int | None = None  # the time that the next line has run to, if it has begun

    def is_before(self, other: Position) -> bool:
        if self.lines_done != other.lines_done:
            return self.lines_done < other.lines_done
        if other.next_line_at_ms is None:
            return False
        return self.next_line_at_ms is None or self.next_line_at_ms < other.next_line_at_ms
