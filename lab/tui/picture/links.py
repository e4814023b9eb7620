"""What is drawn between the cards: replication, broken links and packets."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from math import atan2, pi

from rich.cells import cell_len
from textual.geometry import Region

from lab.sim.network.faults import Faults
from lab.tui.palette import BAD, DOUBT, FAINT
from lab.tui.picture.canvas import Canvas, Point, between
from lab.tui.picture.flights import ROUTINE, Flight
from lab.tui.picture.portraits import Portrait

ARROWS = "→↘↓↙←↖↑↗"
ROUTINE_LABELS = 2  # more than this many PINGs in writing is clutter

Seats = Mapping[str, Region]


def draw_replication(canvas: Canvas, seats: Seats, nodes: Iterable[Portrait]) -> None:
    """A link that is down is drawn sparse."""
    for node in nodes:
        if node.master in seats and node.master != node.address:
            ends = _ends(seats[node.master], seats[node.address])
            canvas.line(*ends, node.colour if node.in_sync else FAINT, 1 if node.in_sync else 4)


def draw_faults(canvas: Canvas, seats: Seats, faults: Faults) -> None:
    links = {frozenset((f.source, f.target)): f for f in (*faults.lags, *faults.cuts)}
    for fault in links.values():
        if fault.source in seats and fault.target in seats:
            start, end = _chord(canvas, seats[fault.source], seats[fault.target])
            is_cut = fault.delay_ms is None
            text, style = ("╳", BAD) if is_cut else (f"{fault.delay_ms}ms", DOUBT)
            canvas.line(start, end, style, spacing=4)
            _label(canvas, start, end, 0.5, text, f"bold {style}")


def draw_flight(canvas: Canvas, seats: Seats, flight: Flight, progress: float, rank: int) -> None:
    start, end = _chord(canvas, seats[flight.source], seats[flight.target])
    label, style, weight = flight.look
    canvas.line(start, between(start, end, progress), style, spacing=1 if weight > ROUTINE else 2)
    # A cell is twice as high as it is wide.
    angle = atan2((end[1] - start[1]) * 2, end[0] - start[0])
    arrow = ARROWS[round(angle / (pi / 4)) % 8]
    text = f"{arrow}{label}" if end[0] < start[0] else f"{label}{arrow}"
    is_named = weight > ROUTINE or rank < ROUTINE_LABELS
    if not is_named or not _label(canvas, start, end, progress * 0.7, text, style):
        _label(canvas, start, end, progress * 0.9, arrow, style)


def _label(
    canvas: Canvas, start: Point, end: Point, fraction: float, text: str, style: str
) -> bool:
    """Write on the line, as near to that part of it as there is room."""
    width = cell_len(text)
    for shift in (0, -0.12, 0.12, -0.25, 0.25, -0.4, 0.4):
        x, y = between(start, end, min(max(fraction + shift, 0), 1))
        if canvas.is_free(left := round(x - width / 2), int(y), width):
            canvas.write(left, int(y), text, style)
            return True
    return False


def _ends(source: Region, target: Region) -> tuple[Point, Point]:
    return _edge(source, target.center), _edge(target, source.center)


def _chord(canvas: Canvas, source: Region, target: Region) -> tuple[Point, Point]:
    """From the sides that face the middle of the ring, so as to pass behind no other card."""
    x, y = canvas.width / 2, canvas.height / 2

    def nearest(seat: Region) -> Point:
        return min(max(x, seat.x - 1), seat.right + 1), min(max(y, seat.y - 0.3), seat.bottom)

    return nearest(source), nearest(target)


def _edge(seat: Region, towards: Point) -> Point:
    """Where the line from the card's centre leaves the card."""
    x, y = seat.center
    reach = max(abs(towards[0] - x) / (seat.width / 2), abs(towards[1] - y) / (seat.height / 2), 1)
    return between(seat.center, towards, 1 / reach)
