"""A session reduced to what it takes to replay it: the setup and the lines."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field

from lab.console.history.position import Position
from lab.console.task import Outcome
from lab.protocol.display import format_reply
from lab.protocol.events import Event
from lab.topology.setup import Setup


@dataclass(frozen=True)
class Entry:
    line: str
    end_ms: int
    stopped: bool = False  # the user stopped waiting for it at `end_ms`
    fingerprint: str = ""
    line_number: int = field(default=0, compare=False)  # in the file that it was read from


@dataclass(frozen=True)
class Recording:
    setup: Setup
    entries: list[Entry] = field(default_factory=list)
    branches: list[list[Entry]] = field(default_factory=list)
    position: Position | None = None  # where the user stood, if not at the end


def fingerprint(end_ms: int, outcome: Outcome, events: list[Event]) -> str:
    """Enough to notice that a line went differently. It leaves out text, which is translated."""
    replies = [hop.answer.reply for hop in outcome.exchange.hops] if outcome.exchange else []
    decisions = [(event.at_ms, event.node, event.kind.value) for event in events]
    return (
        f"{zlib.crc32(ascii((end_ms, list(map(format_reply, replies)), decisions)).encode()):08x}"
    )
