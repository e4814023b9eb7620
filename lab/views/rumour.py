"""How a rumour has spread: a plot of how many knew after each round, and who told whom."""

from __future__ import annotations

from math import ceil, inf

from rich.cells import cell_len

from lab.explain import phrasing
from lab.explain.cells import clip
from lab.explain.story.rumour import Grasp, Knower, Rumour, Topic
from lab.i18n import _
from lab.sim.world import World
from lab.views.sheet import BLANK, Cell, Row, Sheet, Span, Tone, left_out, node_span, prose, table

ROUND_MS = 1000
AT_ONCE_MS = 10
MAX_BAR_CELLS = 50
MIN_BAR_CELLS = 5
COUNT_CELLS = len(" 100/100")
LABEL_CELLS = len("round 100 ") + COUNT_CELLS
PLOT_ROWS = 10
KNOWERS_LISTED = 12
TONES: dict[Topic, Tone] = {
    Topic.NEW: "good",
    Topic.SILENT: "warn",
    Topic.FAILED: "bad",
    Topic.OWNER: "good",
}


def rumour_sheet(world: World, rumour: Rumour, width: int) -> Sheet:
    rows: list[list[Cell]] = [
        [node_span(world, knower.node), f"{knower.at_ms / 1000:.3f} s", _source(world, knower)]
        for knower in rumour.knows[:KNOWERS_LISTED]
    ]
    return [
        prose(_("Following: {rumour}").format(rumour=rumour.label), "strong"),
        *plot(rumour, width, PLOT_ROWS),
        *map(prose, captions(world, rumour)),
        BLANK,
        *table([_("node"), _("knows since"), _("how")], rows, right=[1]),
        *left_out(len(rumour.knows) - KNOWERS_LISTED),
    ]


def plot(rumour: Rumour, width: int, max_rows: int) -> Sheet:
    """A bar for the start and for each round. If they are too many, some are passed over."""
    last_ms = max(knower.held_ms or knower.at_ms for knower in rumour.knows)
    last, taken_ms = _round_of(rumour, last_ms), last_ms - rumour.began_ms
    body = []
    for number in sorted({round(last * row / (max_rows - 1)) for row in range(max_rows)}):
        title = _("round {number}").format(number=number) if number else _("at first")
        if number and taken_ms < AT_ONCE_MS:
            title = "+" + phrasing.duration(taken_ms)
        until_ms = rumour.began_ms + number * ROUND_MS
        body.append([Span(title, "dim"), *_bar(rumour, until_ms, width - LABEL_CELLS)])
    return table([], body, right=[2], gap=1)


def in_one_row(rumour: Rumour, width: int) -> Row:
    label = clip(rumour.label, width - COUNT_CELLS - MIN_BAR_CELLS - 1)
    bar, count = _bar(rumour, inf, width - COUNT_CELLS - cell_len(label) - 1)
    return Row([Span(f"{label} ", "strong"), bar, Span(f" {count.text}")])


def captions(world: World, rumour: Rumour) -> list[str]:
    has_hearsay = any(knower.held_ms != knower.at_ms for knower in rumour.knows)
    key = _("● suspects it  ◐ has only heard  ○ does not know")
    return [_verdict(world, rumour), *[key] * has_hearsay]


def _verdict(world: World, rumour: Rumour) -> str:
    count, last_ms = len(rumour.knows), rumour.knows[-1].at_ms
    time = phrasing.duration(max(last_ms - rumour.began_ms, 1))
    if dropped := [knower.node for knower in rumour.knows if knower.grasp is Grasp.DROPPED]:
        return _("No longer believed by {nodes}.").format(nodes=phrasing.places(world, dropped))
    if rumour.unaware:
        return _("Yet to learn it: {nodes}.").format(nodes=phrasing.places(world, rumour.unaware))
    if (number := _round_of(rumour, last_ms)) <= 1:
        return _("All {count} knew within {time}.").format(count=count, time=time)
    text = _("All {count} knew after {time}, in round {number}.")
    return text.format(count=count, time=time, number=number)


def _round_of(rumour: Rumour, at_ms: int) -> int:
    """Its first knower is in round 0, and the second after that is round 1."""
    return ceil((at_ms - rumour.began_ms) / ROUND_MS)


def _bar(rumour: Rumour, until_ms: float, room: int) -> tuple[Span, Span]:
    everyone = len(rumour.knows) + len(rumour.unaware)
    cells = min(everyone, MAX_BAR_CELLS, max(room, MIN_BAR_CELLS))
    knew = sum(knower.at_ms <= until_ms for knower in rumour.knows)
    held = sum(k.held_ms is not None and k.held_ms <= until_ms for k in rumour.knows)
    full, half = _cells(held, everyone, cells), _cells(knew, everyone, cells)
    bar = "●" * full + "◐" * (half - full) + "○" * (cells - half)
    return Span(bar, TONES[rumour.topic]), Span(f"{knew}/{everyone}")


def _cells(count: int, everyone: int, cells: int) -> int:
    """A bar is empty only for nobody, and full only for all."""
    return cells if count == everyone else min(ceil(count * cells / everyone), cells - 1)


def _source(world: World, knower: Knower) -> str:
    how = _("by itself")
    if knower.teller:
        how = _("from {node}").format(node=phrasing.place(world, knower.teller))
    if knower.grasp is Grasp.HEARD:
        return _("{how}; its own timer has not run out").format(how=how)
    if knower.grasp is Grasp.DROPPED:
        return _("{how}; no longer believes it").format(how=how)
    return how
