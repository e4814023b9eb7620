"""Where a line of text may break, measured in terminal cells.

English breaks at spaces. Chinese has none, and breaks between any two characters, except that
punctuation stays with the character that it belongs to. A word wider than a row is cut anywhere.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from rich.cells import cell_len, split_graphemes

_WIDE = "\u3000-\u303f\u4e00-\u9fff\uff00-\uffef"
_OPENING, _CLOSING = "（“《「【", "，。、；：？！）”》」】…"
_WORD = rf"[^\s{_WIDE}{_OPENING}]+(?:(?<=\d) m?s\b[^\s{_WIDE}]*)?"  # a number keeps its unit
# Left for `re` to compile at first use: its wide ranges would slow every start.
_UNIT = rf"[{_OPENING}]*(?:[{_WIDE}]|{_WORD})[{_CLOSING}]*|\S"


def breaks(text: str, width: int, indent: int = 0) -> list[int]:
    """The index at which each row after the first starts. Those rows lose `indent` cells."""
    found: list[int] = []
    room = max(width - indent, 2)
    left, taken = max(width, 2), 0
    for start, end in _units(text, room):
        left -= cell_len(text[taken:end])
        if left < 0 and taken:
            found.append(start)
            left = room - cell_len(text[start:end])
        taken = end
    return found


def rows_of(text: str, width: int) -> list[str]:
    cuts = breaks(text, width)
    return [text[start:end].rstrip() for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def _units(text: str, room: int) -> Iterator[tuple[int, int]]:
    for unit in re.finditer(_UNIT, text):
        if cell_len(unit[0]) <= room:
            yield unit.span()
        else:
            graphemes, _width = split_graphemes(unit[0])
            yield from ((unit.start() + start, unit.start() + end) for start, end, _ in graphemes)
