"""The seats of all the nodes, and the ways between them.

The roomiest plan that fits is used: cards round a ring, then two banks of one-line chips that face
each other, then a grid of shards. The plan depends only on the nodes and the room, so nothing that
happens to the cluster moves a node.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from textual.geometry import Region, Size

from lab.tui.picture import seating
from lab.tui.picture.canvas import Point, between

BEND = 0.55  # how far a packet's way leans towards the middle
CROWD = 10  # with more nodes than this, it must go further in to pass their seats
CROWDED_BEND = 0.85
CURVE_STEPS = 12

Track = list[Point]


@dataclass
class Floor:
    plan: Literal["ring", "banks", "grid"]
    size: Size
    seats: dict[str, Region]
    shards: list[list[str]] = field(default_factory=list)

    @property
    def middle(self) -> Point:
        """Where the client stands. A grid keeps its top row free for it, and for packets."""
        return self.size.width / 2, 0.5 if self.plan == "grid" else self.size.height // 2 + 0.5

    def door(self, name: str) -> Point:
        """The cell outside a seat by which packets come and go. The client's is the middle."""
        x, y = self.middle
        if (seat := self.seats.get(name)) is None:
            return x, y
        if self.plan == "grid":
            return seat.x - 0.5, seat.y + 0.5
        is_left = seat.center[0] < x
        side = seat.right + 0.5 if is_left else seat.x - 0.5, seat.y + seat.height // 2 + 0.5
        ends = min(s.y for s in self.seats.values()), max(s.y for s in self.seats.values())
        if self.plan == "banks" or seat.y not in ends:
            return side
        is_roomy = len(self.seats) <= CROWD and seat.height > 2
        inset = seat.width * 0.3 if is_roomy else -0.5
        across = min(max(x, seat.x + inset), seat.right - inset)
        return across, seat.bottom + 0.5 if seat.y == ends[0] else seat.y - 0.5

    def track(self, source: str, target: str) -> Track:
        """A way that passes behind no other seat."""
        start, end = self.door(source), self.door(target)
        if self.plan == "grid":
            return [start, (start[0], 0.5), (end[0], 0.5), end]
        if self.middle in (start, end):
            return [start, end]
        bend = BEND if len(self.seats) <= CROWD else CROWDED_BEND
        pull = between(between(start, end, 0.5), self.middle, bend)
        parts = (step / CURVE_STEPS for step in range(CURVE_STEPS + 1))
        return [between(between(start, pull, at), between(pull, end, at), at) for at in parts]


def floor_for(shards: list[list[str]], name_width: int, room: Size) -> Floor:
    order = [name for shard in shards for name in shard]
    if seats := seating.ring(len(order), room):
        return Floor("ring", room, dict(zip(order, seats, strict=True)), shards)
    if seats := seating.banks(shards, name_width, room):
        return Floor("banks", room, dict(zip(order, seats, strict=True)), shards)
    seats = seating.grid(shards, name_width, room)
    size = Size(room.width, max(seat.bottom for seat in seats))
    return Floor("grid", size, dict(zip(order, seats, strict=True)), shards)
