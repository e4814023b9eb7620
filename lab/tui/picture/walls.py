"""A partition, drawn as a wall round its smaller side."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import combinations, product

from textual.geometry import Region

from lab.sim.world import World
from lab.tui.palette import BAD
from lab.tui.picture.canvas import Canvas
from lab.tui.picture.floor import Floor

STYLE = f"bold {BAD}"
FAR = 1000
# By which neighbours are wall too: 1 above, 2 below, 4 left and 8 right.
BRICKS = "┃┃┃┃━┛┓┫━┗┏┣━┻┳╋"

Cell = tuple[int, int]


def walled_sides(world: World) -> list[list[str]]:
    """The nodes on the smaller side of each partition."""
    sides = []
    for partition in world.network.faults.partitions:
        listed = [name for name in world.servers if name in partition.places]
        rest = [name for name in world.servers if name not in partition.places]
        sides.append(min(listed, rest, key=len))
    return [side for side in sides if side]


def draw_wall(canvas: Canvas, floor: Floor, side: list[str]) -> None:
    inside = [floor.seats[name] for name in side]
    if floor.plan == "grid":
        for seat in inside:
            canvas.write(seat.x - 1, seat.y, "┃", STYLE)
            if canvas.is_free(seat.right, seat.y, 1):
                canvas.write(seat.right, seat.y, "┃", STYLE)
        return
    outside = [seat for name, seat in floor.seats.items() if name not in side]
    land = _cells(yard.grow((1, 2, 1, 2)) for yard in _yards(inside, outside, floor))
    around = list(product((-1, 0, 1), repeat=2))
    wall = {(x, y) for x, y in land if any((x + dx, y + dy) not in land for dx, dy in around)}
    for x, y in wall - _cells(floor.seats.values()):
        joins = (x, y - 1), (x, y + 1), (x - 1, y), (x + 1, y)
        brick = BRICKS[sum(1 << bit for bit, cell in enumerate(joins) if cell in wall)]
        canvas.write(x, y, brick, STYLE)


def _yards(inside: list[Region], outside: list[Region], floor: Floor) -> list[Region]:
    """Seats are joined to each other, and to the nearest edges, where nobody else is in the way."""

    def is_clear(region: Region) -> bool:
        return not any(map(region.overlaps, outside))

    width, height = floor.size
    room = Region(-3, -2, width + 6, height + 4)  # so that no wall is drawn along an edge
    yards = [*inside, *filter(is_clear, (a.union(b) for a, b in combinations(inside, 2)))]
    for index, yard in enumerate(yards):
        x, y = yard.center
        sideways = (0, 0, 0, FAR) if x < width / 2 else (0, FAR, 0, 0)
        upright = (FAR, 0, 0, 0) if y < height / 2 else (0, 0, FAR, 0)
        for margin in (sideways, upright):
            if is_clear(wider := yards[index].grow(margin).intersection(room)):
                yards[index] = wider
    distinct = set(yards)
    return [a for a in distinct if not any(b != a and b.contains_region(a) for b in distinct)]


def _cells(regions: Iterable[Region]) -> set[Cell]:
    return {cell for region in regions for cell in product(region.column_range, region.line_range)}
