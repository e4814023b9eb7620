"""The picture of the cluster: its nodes, the links between them and the slot bar."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip

from lab.explain.cells import clip
from lab.i18n import N_, _
from lab.sim.names import short_name
from lab.sim.world import World
from lab.topology.places import CLIENT
from lab.tui.palette import FAINT
from lab.tui.picture import cards, links, seating
from lab.tui.picture.canvas import Canvas
from lab.tui.picture.flights import Flight, Span, flights
from lab.tui.picture.portraits import Portrait, portraits
from lab.tui.picture.slot_bar import slot_bar
from lab.tui.widgets.text_log import Rows, strip_of

FOOT_ROWS = 1  # the slot bar
CELLS_PER_FLIGHT = 110  # any denser, and the lines cannot be told apart
MAX_FLIGHTS = 8


class Outlook(NamedTuple):
    """How to look at the world."""

    selected: str
    seen_by: str
    span: Span  # of the packets to draw
    progress: float | None  # how far along they are drawn; None to go by their age


class Topology(Rows, can_focus=True):
    TITLE = N_("Topology")
    HELP = N_(
        "Each card is a node, and each colour a shard. A line in that colour joins a replica to "
        "its master. Arrows are the latest packets. e3 is a config epoch. PFAIL 2/5 means that two "
        "of the five others suspect the node, and 7000? 3.2s that this node will suspect 7000 in "
        "3.2 seconds. In the slot bar, ░ has an owner that is down, · has none, and ▲ is being "
        "moved. Click a node, or use the arrow keys and Enter, to inspect it or break it."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,down", "move(1)"),
        Binding("left,up", "move(-1)"),
        Binding("enter", "open"),
    ]

    @dataclass
    class Selected(Message):
        address: str
        opened: bool = False  # the keyboard should go on to the node's buttons

    def __init__(self) -> None:
        super().__init__()
        self.seats: dict[str, Region] = {}
        self._selected = ""
        self._strips: list[Strip] = []
        self._foot = Strip([])
        self._captions = "", ""

    def show(self, world: World, outlook: Outlook) -> None:
        nodes, shards = portraits(world, outlook.seen_by), seating.first_shards(world)
        order = [name for shard in shards for name in shard]
        width, height = self.size
        room = Size(width, max(height - FOOT_ROWS - (height > 14), 0))
        if not nodes:
            self.seats, canvas = {}, Canvas(*room)
            text = clip(_("No nodes yet. Try :start 7000"), width)
            canvas.write((width - cell_len(text)) // 2, room.height // 2, text, FAINT)
            caption = ""
        elif ring := seating.ring(len(order), room):
            self.seats = dict(zip(order, ring, strict=True))
            current = flights(world, outlook.span, outlook.seen_by)
            canvas = self._draw_ring(world, nodes, current, outlook, room)
            caption = _caption(world, current[0]) if len(current) == 1 and outlook.progress else ""
        else:
            canvas = self._draw_grid(nodes, shards, outlook.selected, room)
            caption = cards.legend(nodes.values())
        viewer = nodes.get(outlook.seen_by)
        title = _("As {node} sees it").format(node=viewer.name) if viewer else _(self.TITLE)
        if (title, caption) != self._captions:  # setting either repaints every row
            self._captions = title, caption
            self.border_title, self.border_subtitle = Text(title), Text(caption)
        old_rows = [self.row_at(y) for y in range(height)]
        self._strips = canvas.strips()
        self._foot = strip_of(slot_bar(nodes.values(), width), self)
        for y, old_row in enumerate(old_rows):
            if self.row_at(y) != old_row:
                self.refresh(Region(0, y, width, 1))
        self.virtual_size = Size(0, canvas.height + FOOT_ROWS)
        if outlook.selected != self._selected and (seat := self.seats.get(outlook.selected)):
            self.scroll_to_region(seat.grow((0, 0, FOOT_ROWS, 0)), animate=False, x_axis=False)
        self._selected = outlook.selected

    def _draw_ring(
        self,
        world: World,
        nodes: dict[str, Portrait],
        current: list[Flight],
        outlook: Outlook,
        room: Size,
    ) -> Canvas:
        canvas, seats = Canvas(*room), dict(self.seats)
        for name, seat in seats.items():
            cards.draw_card(canvas, seat, nodes[name], nodes, name == outlook.selected)
        current = current[: min(room.area // CELLS_PER_FLIGHT, MAX_FLIGHTS) + 1]
        if any(CLIENT in (flight.source, flight.target) for flight in current):
            label = _("client")
            width = cell_len(label)
            seat = Region((room.width - width) // 2, room.height // 2, width, 1)
            if canvas.is_free(seat.x, seat.y, width):
                canvas.write(seat.x, seat.y, label, "bold")
                seats[CLIENT] = seat
        if not outlook.seen_by:
            links.draw_faults(canvas, seats, world.network.faults)
        for rank, flight in enumerate(current):
            if flight.source in seats and flight.target in seats:
                progress = outlook.progress or (flight.age_ms + 1) / outlook.span.length_ms
                links.draw_flight(canvas, seats, flight, progress, rank)
        links.draw_replication(canvas, seats, nodes.values())
        return canvas

    def _draw_grid(
        self, nodes: dict[str, Portrait], shards: list[list[str]], selected: str, room: Size
    ) -> Canvas:
        narrow = max(cell_len(node.name) for node in nodes.values()) + 2
        for chip_width in (narrow + cards.DETAIL_WIDTH, narrow + 1, narrow):
            seats = seating.grid(shards, chip_width, room.width - 1)
            if seats[-1].bottom <= room.height:
                break
        self.seats = dict(zip((name for shard in shards for name in shard), seats, strict=True))
        canvas = Canvas(room.width, seats[-1].bottom)
        for name, seat in self.seats.items():
            cards.draw_chip(canvas, seat, nodes[name], nodes, name == selected)
        return canvas

    def row_at(self, y: int) -> Strip:
        row = y + self.scroll_offset.y
        if y == self.size.height - 1:
            return self._foot
        return self._strips[row] if row < len(self._strips) else Strip([])

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            point = offset + self.scroll_offset
            hit = (name for name, seat in self.seats.items() if seat.contains_point(point))
            self.post_message(self.Selected(next(hit, "")))

    def action_move(self, places: int) -> None:
        if order := list(self.seats):
            index = order.index(self._selected) + places if self._selected in order else 0
            self.post_message(self.Selected(order[index % len(order)]))

    def action_open(self) -> None:
        if address := self._selected or next(iter(self.seats), ""):
            self.post_message(self.Selected(address, opened=True))


def _caption(world: World, flight: Flight) -> str:
    source, target = short_name(world, flight.source), short_name(world, flight.target)
    return f"{source} → {target} {flight.look.label}"
