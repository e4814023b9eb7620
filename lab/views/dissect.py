"""One packet opened: its fields beside the bytes that would be on the wire."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby, zip_longest

from rich.cells import cell_len

from lab.errors import LabError
from lab.explain import packet_names, phrasing
from lab.explain.cells import clip
from lab.i18n import _
from lab.protocol import bus_codec
from lab.protocol.bus_codec import Field
from lab.protocol.display import printable
from lab.protocol.host import Answer, CommandRequest
from lab.protocol.messages import Gossip, Message
from lab.protocol.resp import encode_command, encode_reply
from lab.protocol.stream import Ack, Chunk
from lab.sim.names import short_name
from lab.sim.network.packets import Packet
from lab.sim.world import World
from lab.views import packet_summary
from lab.views.sheet import BLANK, Row, Sheet, Span, prose

FOLDED_RUN = 8  # this many equal bytes, or more, are shown as one byte and a count
LINES_PER_FIELD = 6
RESP_LINES = 40
NAME_WIDTH = 15
MIN_VALUE_WIDTH = 14
SIDE_BY_SIDE_WIDTH = 48
ROOMY_WIDTH = 68


def find_packet(world: World, word: str) -> tuple[int, Packet]:
    """By its number. With none, the latest."""
    latest = world.network.packets_delivered
    if not latest:
        raise LabError(_(packet_summary.NO_PACKETS))
    if not re.fullmatch(r"(#?[0-9]{1,12})?", word):
        raise LabError(_("Name a packet by its number, which :packets lists."))
    number = int(word.removeprefix("#") or latest)
    if packet := packet_summary.remembered(world).get(number):
        return number, packet
    if 0 < number <= latest:
        problem = _("Packet {number} is no longer kept. :rewind to its time to see it again.")
    else:
        problem = _("There is no packet {number}. They run from 1 to {latest}.")
    raise LabError(problem.format(number=number, latest=latest))


def dissect(world: World, word: str, width: int) -> Sheet:
    number, packet = find_packet(world, word)
    payload = packet.payload
    title = _("Packet {number}: {type} from {source} to {target}").format(
        number=number,
        type=payload.type.name if isinstance(payload, Message) else packet_names.type_of(payload),
        source=short_name(world, packet.source),
        target=short_name(world, packet.target),
    )
    journey = _("Sent at {sent} s on a {channel} connection, and arrived {took} later.").format(
        sent=packet_summary.clock_text(world, packet.sent_ms),
        channel=packet.channel,
        took=phrasing.duration(packet.arrived_ms - packet.sent_ms),
    )
    if isinstance(payload, Message):
        data, fields = bus_codec.encode(payload), bus_codec.fields(payload)
        note = _("{size} bytes, as {server} lays them out. 00×30 is thirty zero bytes.")
    elif data := _resp(payload):
        fields = _resp_fields(data)
        note = _("{size} bytes, written as RESP2.")
    else:
        note = _("The lab does not model the bytes of this packet.")
        return [
            prose(title, "strong"),
            *map(prose, (packet_summary.gist(world, payload), journey, note)),
        ]
    notes = [
        BLANK,
        prose(note.format(server=world.profile.dialect.title, size=len(data)), "dim"),
        prose(journey, "dim"),
    ]
    top = [prose(title, "strong"), prose(_in_brief(world, payload, len(data)))]
    return [*top, *_field_rows(world, data, fields, width), *notes]


def _in_brief(world: World, payload: object, size_bytes: int) -> str:
    says = packet_summary.gist(world, payload)
    if isinstance(payload, Message) and isinstance(payload.body, Gossip) and payload.body.entries:
        nodes = [
            packet_names.name_of(world, node_id) + f" ({flags.failure})" * bool(flags.failing)
            for node_id, flags, *_rest in payload.body.entries
        ]
        says = _("tells of {nodes}").format(nodes=", ".join(nodes))
    return "; ".join(filter(None, [_("{size} bytes").format(size=size_bytes), says]))


def _resp(payload: object) -> bytes:
    match payload:
        case CommandRequest(argv):
            return encode_command(argv)
        case Answer(reply):
            return encode_reply(reply, 2)
        case Ack(offset):
            return encode_command([b"REPLCONF", b"ACK", b"%d" % offset])
        case Chunk([], _size, wants_ack):
            return encode_command([b"REPLCONF", b"GETACK", b"*"] if wants_ack else [b"ping"])
        case Chunk(commands, size_bytes):
            # A chunk holds only the writes, but its size counts what the master wraps them in.
            wrapped = [[b"MULTI"], *commands, [b"EXEC"]] if len(commands) > 1 else commands
            data = b"".join(map(encode_command, wrapped))
            return encode_command([b"SELECT", b"0"]) * (len(data) < size_bytes) + data
    return b""


def _resp_fields(data: bytes) -> list[Field]:
    """One for each line, and then one for all that is left."""
    *lines, rest = data.split(b"\r\n", RESP_LINES)
    fields, offset = [], 0
    for line in lines:
        fields.append(
            Field(offset, len(line) + 2, "", printable(line[: packet_summary.BYTES_SHOWN * 4]))
        )
        offset += len(line) + 2
    return [*fields, Field(offset, len(rest), "", "…")] if rest else fields


def hex_words(data: bytes) -> Iterator[str]:
    for byte, run in groupby(data):
        count = len(list(run))
        if count >= FOLDED_RUN:
            yield f"{byte:02x}×{count}"
        else:
            yield from [f"{byte:02x}"] * count


def _field_rows(world: World, data: bytes, fields: list[Field], width: int) -> Iterator[Row]:
    section = ""
    for field in fields:
        prefix, _dot, name = field.name.rpartition(".")
        if prefix != section:
            section = prefix
            yield Row([Span(prefix, "strong")])
        value = field.value
        if value in world.fleet.homes:
            value = f"{value[:6]}… ({packet_names.name_of(world, value)})"
        named = Field(field.offset, field.size, name and name.ljust(NAME_WIDTH + 1), value)
        lay_out = _side_by_side if width >= SIDE_BY_SIDE_WIDTH else _stacked
        yield from lay_out(named, data[field.offset : field.offset + field.size], width)


def _side_by_side(field: Field, data: bytes, width: int) -> Iterator[Row]:
    """A narrow sheet gives the bytes fewer lines, so that an id does not fill the screen."""
    hex_width, limit = (24, LINES_PER_FIELD) if width >= ROOMY_WIDTH else (12, 2)
    left = _hex_lines(data, hex_width, limit)
    right = _pieces(field.value, width - 6 - hex_width - len(field.name))
    columns = zip_longest([str(field.offset)], left, [field.name], right, fillvalue="")
    for offset, octets, name, value in columns:
        yield Row(
            [
                Span(f"{offset:>4} ", "dim"),
                Span(octets.ljust(hex_width + 1), "dim"),
                Span(name.ljust(len(field.name))),
                Span(value, "strong"),
            ]
        )


def _stacked(field: Field, data: bytes, width: int) -> Iterator[Row]:
    values = _pieces(field.value, max(width - len(field.name), MIN_VALUE_WIDTH))
    for name, value in zip_longest([field.name], values, fillvalue=" " * len(field.name)):
        yield Row([Span(name), Span(value, "strong")])
    (octets,) = _hex_lines(data, max(width - 7, MIN_VALUE_WIDTH), 1)
    yield Row([Span(f"{field.offset:>4}: {octets}", "dim")])


def _hex_lines(data: bytes, width: int, limit: int) -> list[str]:
    lines = [""]
    for word in hex_words(data):
        if len(lines[-1]) + len(word) > width:
            if len(lines) == limit:
                lines[-1] = lines[-1].rstrip() + "…"
                break
            lines.append("")
        lines[-1] += word + " "
    return [line.rstrip() for line in lines]


def _pieces(text: str, width: int) -> list[str]:
    pieces: list[str] = []
    while cell_len(text) > width and len(pieces) < LINES_PER_FIELD - 1:
        piece = clip(text, width + 1).removesuffix("…")
        piece = piece[: max(piece.rfind(" "), piece.rfind(",")) + 1] or piece
        pieces.append(piece)
        text = text[len(piece) :]
    return [*pieces, clip(text, width)]
