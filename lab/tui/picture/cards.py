"""One node, drawn as a card or, in the grid, as a chip.

Colour names the shard. Everything else is also said by a word or a shape: a master's title is
filled, the selected node has a double frame, and a node that is cut off has a dashed one.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from rich.cells import cell_len
from textual.geometry import Region

from lab.explain.cells import clip
from lab.i18n import N_, _
from lab.tui.palette import BAD, DOUBT, FAINT
from lab.tui.picture.canvas import Canvas
from lab.tui.picture.portraits import Portrait

PLAIN, DASHED, DOUBLE = "╭╮╰╯─│", "╭╮╰╯╌╎", "╔╗╚╝═║"
LEGEND = N_("●master ○replica ✕crashed *frozen ?PFAIL !FAIL")
DETAIL_WIDTH = 14  # what a chip gains when there is room

Styled = tuple[str, str]


def draw_card(
    canvas: Canvas, seat: Region, node: Portrait, others: Mapping[str, Portrait], selected: bool
) -> None:
    frame = FAINT if node.state != "running" or not node.known else node.colour
    top_left, top_right, low_left, low_right, level, upright = tuple(
        DOUBLE if selected else DASHED if node.cut_off else PLAIN
    )
    inner, last = seat.width - 2, seat.bottom - 1
    canvas.write(seat.x, seat.y, top_left + level * inner + top_right, frame)
    for y in range(seat.y + 1, last):
        canvas.write(seat.x, y, upright + " " * inner + upright, frame)
    canvas.write(seat.x, last, low_left + level * inner + low_right, frame)

    def centre(y: int, text: str, style: str) -> None:
        text = clip(text, inner)
        canvas.write(seat.x + 1 + (inner - cell_len(text)) // 2, y, text, style)

    centre(seat.y, *_title(node, inner))
    if not node.known:
        return
    duty, trouble = _duty(node, others), _trouble(node)
    countdown = (node.countdown, DOUBT) if node.countdown else None
    if seat.height == 2:
        centre(last, *(trouble or countdown or duty))
        return
    centre(seat.y + 1, *(countdown if countdown and trouble else duty))
    text, style = trouble or countdown or ("", frame)
    note, epoch = clip(f" {text} ", inner) if text else "", f" e{node.epoch} "
    canvas.write(seat.x + 1, last, note, style)
    if cell_len(note) + len(epoch) <= inner + 1:
        canvas.write(seat.right - 1 - len(epoch), last, epoch, FAINT)


def draw_chip(
    canvas: Canvas, seat: Region, node: Portrait, others: Mapping[str, Portrait], selected: bool
) -> None:
    mark, style = _mark(node)
    x = canvas.write(seat.x, seat.y, mark, style)
    style = node.colour if node.known and node.state == "running" else FAINT
    style += " bold" * node.is_master + " reverse" * selected + " underline" * node.cut_off
    x = canvas.write(x, seat.y, node.name, style)
    if node.known and seat.right - x >= DETAIL_WIDTH:
        text, style = _trouble(node) or _duty(node, others)
        canvas.write(x + 1, seat.y, clip(text, seat.right - x - 2), style)


def legend(nodes: Iterable[Portrait]) -> str:
    """Only the marks in use, since all of them would not fit in 80 columns."""
    marks = {_mark(node)[0] for node in nodes}
    return " ".join(entry for entry in _(LEGEND).split() if entry[0] in marks)


def _role(node: Portrait) -> str:
    return _("master") if node.is_master else _("replica")


def _title(node: Portrait, width: int) -> Styled:
    mark = ""
    if not node.known:
        word, style = _("unknown"), FAINT
    elif node.state == "running":
        word, style = _role(node), f"bold {node.colour}" + " reverse" * node.is_master
    else:
        mark, style = _mark(node)
        word = _("crashed") if node.state == "stopped" else _("frozen")
    name = node.name
    options = [
        f" {name} {mark} {word} " if mark else f" {name} {word} ",
        f" {name} {word} ",
        f"{name} {word}",
        f" {mark}{name} ",
        f"{mark}{name}",
    ]
    # Of an address that is too long, the end tells most.
    return next((o for o in options if cell_len(o) <= width), "…" + name[1 - width :]), style


def _duty(node: Portrait, others: Mapping[str, Portrait]) -> Styled:
    style = "none" if node.state == "running" else FAINT
    if not node.is_master:
        master = others[node.master].name if node.master in others else "?"
        return _("of {master}").format(master=master), style
    if not node.slots:
        return _("no slots"), FAINT
    ranges = str(node.slots)
    return _("{count} slots").format(count=len(node.slots)) if " " in ranges else ranges, style


def _trouble(node: Portrait) -> Styled | None:
    if node.flag:
        colour = BAD if node.flag == "FAIL" else DOUBT
        return f"{node.flag} {node.flagged_by}".strip(), f"bold {colour}"
    return (_("isolated"), DOUBT) if node.cut_off else None


def _mark(node: Portrait) -> Styled:
    if not node.known:
        return "·", FAINT
    if node.state != "running":
        return ("✕", f"bold {BAD}") if node.state == "stopped" else ("*", f"bold {DOUBT}")
    if node.flag:
        return ("!", f"bold {BAD}") if node.flag == "FAIL" else ("?", f"bold {DOUBT}")
    return "●" if node.is_master else "○", node.colour
