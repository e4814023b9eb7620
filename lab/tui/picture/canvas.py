"""A grid of cells on which text covers lines. Lines are braille: 2 by 4 dots to the cell."""

from __future__ import annotations

from functools import lru_cache
from itertools import groupby, pairwise
from operator import itemgetter

from rich.cells import split_graphemes
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

Point = tuple[float, float]  # in cells

BRAILLE = 0x2800
DOT_BITS = ((0x01, 0x08), (0x02, 0x10), (0x04, 0x20), (0x40, 0x80))
DASH_DOTS = 3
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

    def copy(self) -> Canvas:
        twin = Canvas(self.width, self.height)
        twin._rows = [row.copy() for row in self._rows]
        twin._dots, twin._written = self._dots.copy(), self._written.copy()
        return twin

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
        fits = self._holds(x, y) and x + width <= self.width
        return fits and self._written.isdisjoint((column, y) for column in range(x, x + width))

    def line(self, start: Point, end: Point, style: str, spacing: int = 1) -> None:
        self.path([start, end], style, spacing)

    def path(self, points: list[Point], style: str, spacing: int = 1, thick: bool = False) -> None:
        """Spacing makes a thin line dotted, and a thick one dashed.

        A cell has one colour, so it stays with the first line that crosses it.
        """
        dots: dict[tuple[int, int], None] = {}
        for start, end in pairwise(points):
            steps = int(max(abs(end[0] - start[0]) * 2, abs(end[1] - start[1]) * 4)) + 1
            for step in range(steps + 1):
                across, down = between(start, end, step / steps)
                dots[int(across * 2), int(down * 4)] = None
        for index, (across, down) in enumerate(dots):
            if index // (DASH_DOTS if thick else 1) % spacing:
                continue
            self._dot(across, down, style)
            if thick:
                self._dot(across - 1, down, style)
                self._dot(across, down - 1, style)

    def _dot(self, across: int, down: int, style: str) -> None:
        (x, column), (y, row) = divmod(across, 2), divmod(down, 4)
        if not self._holds(x, y) or (x, y) in self._written:
            return
        if (x, y) not in self._dots or self._rows[y][x][1] == style:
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
