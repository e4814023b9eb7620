"""Rows of text that both a console verb and a panel can show.

A view is laid out once, as a sheet. The console prints its text, so everything must be clear from
the text alone. A panel adds colour from the tones, and lets the user open a row.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeAlias

from rich.cells import cell_len

from lab.explain.cells import clip
from lab.explain.wrapping import rows_of
from lab.i18n import _
from lab.sim.names import short_name
from lab.sim.world import World

CONSOLE_WIDTH = 76  # what a verb lays its sheet out for: it fits the console at 80 columns
FOLD_INDENT = 2
FOLDED_LINES = 3
RUNS_LISTED = 5

Tone: TypeAlias = Literal["", "dim", "strong", "good", "warn", "bad"]


class Span(NamedTuple):
    text: str
    tone: Tone = ""
    node: str = ""  # the address of a node, to be shown in its shard's colour


@dataclass(slots=True)
class Row:
    spans: Sequence[Span] = ()
    is_prose: bool = False  # it may be wrapped
    indent: int = 0  # of the lines after the first, when it is
    opens: str = ""  # the words that make the same view show this row in detail
    runs: str = ""  # or the console line that explains it
    hint: str = ""  # what a panel says while the cursor is on it

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans).rstrip()


Sheet: TypeAlias = list[Row]
Cell: TypeAlias = str | Span

BLANK = Row()


def plain(sheet: Sheet) -> str:
    return "\n".join(row.text for row in sheet)


def prose(text: str, tone: Tone = "") -> Row:
    return Row([Span(text, tone)], is_prose=True)


def heading(text: str) -> Sheet:
    return [BLANK, prose(text, "strong")]


def node_span(world: World, name: str, prefix: str = "") -> Span:
    return Span(prefix + short_name(world, name), node=name)


def shortened(titles: Sequence[Span]) -> tuple[list[Span], Sheet]:
    """Titles for narrow columns: the ends of the ports or, failing that, numbers with a key."""
    endings = [title._replace(text=title.text[-2:]) for title in titles]
    if len({ending.text for ending in endings}) == len(titles):
        return endings, []
    numbers = [title._replace(text=str(number)) for number, title in enumerate(titles, 1)]
    key = ", ".join(f"{number}={title.text}" for number, title in enumerate(titles, 1))
    return numbers, [prose(key, "dim")]


def table(
    titles: Sequence[Cell],
    body: Iterable[Sequence[Cell]],
    right: Collection[int] = (),
    gap: int = 2,
) -> Sheet:
    """A row of titles, if there are any, and then the body. `right` names columns of numbers."""
    grid = [[Span(c) if isinstance(c, str) else c for c in cells] for cells in body]
    if titles:
        grid.insert(0, [Span(c, "dim") if isinstance(c, str) else c for c in titles])
    sizes = [[cell_len(cell.text) for cell in cells] for cells in grid]
    widths = [max(column) for column in zip(*sizes, strict=True)]
    rows = []
    for cells, used in zip(grid, sizes, strict=True):
        spans = []
        for index, (text, tone, node) in enumerate(cells):
            fill = " " * (widths[index] - used[index])
            padded = fill + text if index in right else text + fill
            spans.append(Span(padded + " " * gap, tone, node))
        rows.append(Row(spans))
    return rows


def fits(sheet: Sheet, width: int) -> bool:
    return all(cell_len(row.text) <= width for row in sheet)


def folded(sheet: Sheet, width: int) -> Sheet:
    """The cells of a table that do not fit go on below their row, and open what it opens."""
    return [line for row in sheet for line in _fold(row, width)]


def _fold(row: Row, width: int) -> Sheet:
    if row.is_prose or cell_len(row.text) <= width:
        return [row]
    room = max(width - FOLD_INDENT, 2)
    lines: list[list[Span]] = [[]]
    for span in row.spans:
        used = sum(cell_len(each.text) for each in lines[-1])
        if not span.text.strip() or used + cell_len(span.text.rstrip()) <= width:
            lines[-1].append(span)
            continue
        pieces = rows_of(span.text.strip(), room)
        if len(pieces) > FOLDED_LINES:
            pieces[FOLDED_LINES - 1 :] = [clip(" ".join(pieces[FOLDED_LINES - 1 :]), room)]
        lines += ([span._replace(text=f"{'':{FOLD_INDENT}}{piece} ")] for piece in pieces)
    return [replace(row, spans=spans) for spans in lines if spans]


def node_runs(world: World, names: Iterable[str]) -> str:
    """Such as 7000-7002, 7005. A long list ends with a count."""
    runs: list[list[str]] = []
    for name in sorted((short_name(world, name) for name in names), key=lambda n: (len(n), n)):
        if runs and name.isdecimal() and runs[-1][-1] == str(int(name) - 1):
            runs[-1].append(name)
        else:
            runs.append([name])
    words = [f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(run) for run in runs]
    if len(runs) <= RUNS_LISTED:
        return ", ".join(words)
    return _("{names} and {count} more").format(
        names=", ".join(words[: RUNS_LISTED - 1]), count=sum(map(len, runs[RUNS_LISTED - 1 :]))
    )


def bar(part: float, whole: float, width: int) -> str:
    filled = min(round(width * part / whole), width) if whole else 0
    return "■" * filled + "·" * (width - filled)


def size_text(size_bytes: float) -> str:
    if size_bytes < 1000:
        return f"{size_bytes:.0f} B"
    if size_bytes < 1_000_000:
        return f"{size_bytes / 1000:.1f} kB"
    return f"{size_bytes / 1_000_000:.1f} MB"


def left_out(count: int) -> Sheet:
    return [prose(_("… and {count} more").format(count=count), "dim")] if count > 0 else []
