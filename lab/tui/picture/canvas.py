"""A grid of cells on which text covers lines. Lines are braille: 2 by 4 dots to the cell."""

from __future__ import annotations

from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from rich.cells import split_graphemes
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

Point = tuple[float, float]  # in cells

BRAILLE = 0x2800
DOT_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
BLANK = (" ", "none")


def between(start: Point, end: Point, fraction: float) -> Point:
    return start[0] + (end[0] - start[0]) * fraction, start[1] + (end[1] - start[1]) * fraction


@lru_cache(maxsize=1024)
def _cells(text: str) -> list[str]:
    """What each cell holds. The second cell of a wide character holds nothing."""
    graphemes, _width = split_graphemes(text)
    return [cell for start, end, width in graphemes for cell in [text[start:end], ""][:width]]


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self._rows = [[BLANK] * width for _row in range(height)]
        self._dots: dict[tuple[int, int], int] = {}
        self._written: set[tuple[int, int]] = set()

    def write(self, x: int, y: int, text: str, style: str = "none") -> int:
        """Gives the column after the text."""
        for cell in _cells(text):
            if self._holds(x, y):
                self._rows[y][x] = cell, style
                self._written.add((x, y))
            x += 1
        return x

    def is_free(self, x: int, y: int, width: int) -> bool:
        """Whether text would fit there and cover no other text."""
        cells = [(column, y) for column in range(x, x + width)]
        return all(self._holds(*cell) and cell not in self._written for cell in cells)

    def line(self, start: Point, end: Point, style: str, spacing: int = 1) -> None:
        steps = int(max(abs(end[0] - start[0]) * 2, abs(end[1] - start[1]) * 4)) + 1
        for step in range(0, steps + 1, spacing):
            across, down = between(start, end, step / steps)
            (x, column), (y, row) = divmod(int(across * 2), 2), divmod(int(down * 4), 4)
            if self._holds(x, y) and (x, y) not in self._written:
                self._dots[x, y] = self._dots.get((x, y), 0) | DOT_BITS[row][column]
                self._rows[y][x] = chr(BRAILLE + self._dots[x, y]), style

    def strips(self) -> list[Strip]:
        return [
            Strip(
                [
                    Segment("".join(map(itemgetter(0), cells)), Style.parse(style))
                    for style, cells in groupby(row, itemgetter(1))
                ]
            )
            for row in self._rows
        ]

    def _holds(self, x: int, y: int) -> bool:
        return 0 <= x < self.width and 0 <= y < self.height
