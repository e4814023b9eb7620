"""The text of a saved session. docs/sessions.md describes the format."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lab.console.history.position import Position
from lab.console.history.recording import Entry, Recording
from lab.errors import LabError
from lab.files import read_text, write_atomically
from lab.i18n import _
from lab.protocol.messages import Address
from lab.protocol.slots import SLOT_COUNT, SlotSet
from lab.topology.setup import Member, Setup

SIGNATURE = "cluster-lab-session"
VERSION = 1

NUMBERS = {
    "seed": "seed",
    "masters": "masters",
    "replicas": "replicas",
    "node-timeout": "node_timeout_ms",
    "first-port": "first_port",
}
_ENTRY = re.compile(r"([0-9]{1,15})(!?)\s+([0-9a-fA-F]{8}|-)\s+(\S.*)")
_MEMBER = re.compile(
    r"(?P<id>[0-9a-z]{40}) (?P<host>\S*):(?P<port>[0-9]{1,5})@(?P<bus>[0-9]{1,5}),(?P<name>\S*)"
    r" (?P<flags>[0-9]{1,4}) (?P<master>[0-9a-z]{40}|-) (?P<epoch>[0-9]{1,20})(?P<slots>(?: \S+)*)"
)
_SLOTS = re.compile(r"([0-9]{1,5})(?:-([0-9]{1,5})|-([<>])-([0-9a-z]{40}))?")


def is_signature(line: str) -> bool:
    return line.lower().split()[:1] == [SIGNATURE]


def write(path: Path, recording: Recording) -> None:
    """Only a new file, an empty one or an earlier session that still opens is written over."""
    if path.is_file() and path.stat().st_size:
        try:
            read(read_text(path))
        except LabError:
            raise LabError(
                _("{path} is not a sound session, so it was left alone.").format(path=path)
            ) from None
    write_atomically(path, "".join(f"{line}\n" for line in _lines(recording)))


def _lines(recording: Recording) -> Iterator[str]:
    setup = recording.setup
    yield f"{SIGNATURE} {VERSION}"
    yield from (f"{name} {getattr(setup, attribute)}" for name, attribute in NUMBERS.items())
    yield from (f"config {name} {value}" for name, value in setup.config.items())
    yield from (f"zone {host} {zone}" for host, zone in setup.zones.items())
    if setup.current_epoch:
        yield f"current-epoch {setup.current_epoch}"
    yield from (f"node {_describe(member)}" for member in setup.members)
    yield "# Each line: when it ended (ms), a check on what happened, and the input."
    yield from map(_describe_entry, recording.entries)
    if position := recording.position:
        time_ms = position.next_line_at_ms
        yield f"position {position.lines_done} {-1 if time_ms is None else time_ms}"
    for branch in recording.branches:
        yield "branch"
        yield from map(_describe_entry, branch)
    yield "end"


def _describe_entry(entry: Entry) -> str:
    return f"{entry.end_ms}{'!' * entry.stopped} {entry.fingerprint or '-'} {entry.line}"


def _describe(member: Member) -> str:
    words = [
        f"{member.id} {member.address}@{member.bus_port},{member.hostname} {member.flags}",
        f"{member.master_id or '-'} {member.config_epoch} {member.slots}".strip(),
        *(f"{slot}->-{target}" for slot, target in member.migrating.items()),
        *(f"{slot}-<-{source}" for slot, source in member.importing.items()),
    ]
    return " ".join(words)


def read(text: str) -> Recording:
    reader = _Reader()
    number = 0
    for number, line in enumerate(text.split("\n"), 1):
        try:
            reader.take(line.strip(), number)
        except (LabError, ValueError) as error:
            why = str(error) if isinstance(error, LabError) else _("This line is damaged.")
            raise LabError(_("line {number}: {error}").format(number=number, error=why)) from None
    if not reader.ended:
        raise LabError(
            _("line {number}: The session stops short of its last line, `end`.").format(
                number=number
            )
        )
    entries, *branches = reader.timelines
    return Recording(reader.setup(), entries, list(filter(None, branches)), reader.position)


class _Reader:
    def __init__(self) -> None:
        self.begun = self.ended = False
        self.fields: dict[str, Any] = {"config": {}, "zones": {}, "members": ()}
        self.timelines: list[list[Entry]] = [[]]
        self.position: Position | None = None

    def setup(self) -> Setup:
        if missing := [name for name, field in NUMBERS.items() if field not in self.fields]:
            raise LabError(_("The line that gives `{name}` is missing.").format(name=missing[0]))
        return Setup(**self.fields)

    def take(self, line: str, number: int) -> None:
        word, _space, rest = line.partition(" ")
        word = word.lower()
        if not line or line.startswith("#"):
            return
        if self.ended:
            raise LabError(_("Nothing can follow `end`."))
        if not self.begun:
            if word != SIGNATURE:
                raise LabError(
                    _("A session starts with `{signature} {version}`.").format(
                        signature=SIGNATURE, version=VERSION
                    )
                )
            if int(rest) != VERSION:
                raise LabError(
                    _("This session has format {version}. Upgrade the lab to open it.").format(
                        version=int(rest)
                    )
                )
            self.begun = True
        elif entry := _ENTRY.fullmatch(line):
            check = entry[3].lower().strip("-")
            self.timelines[-1].append(Entry(entry[4], int(entry[1]), bool(entry[2]), check, number))
        elif line.lower() == "end":
            self.setup()
            self.ended = True
        elif line.lower() == "branch":
            self.timelines.append([])
        else:
            self._take_setting(word, rest.strip())

    def _take_setting(self, word: str, rest: str) -> None:
        name, _, value = rest.partition(" ")
        if word in NUMBERS:
            self.fields[NUMBERS[word]] = int(rest)
        elif word == "config":
            self.fields["config"][name] = value
            Setup(config={name: value})
        elif word == "zone" and value:
            self.fields["zones"][name] = value
        elif word == "current-epoch" and 0 <= int(rest) < 2**64:
            self.fields["current_epoch"] = int(rest)
        elif word == "node":
            self.fields["members"] += (_read_member(rest),)
        elif word == "position" and 0 <= int(name) < len(self.timelines[0]):
            self.position = Position(int(name), int(value) if int(value) >= 0 else None)
        else:
            raise ValueError(word)


def _read_member(text: str) -> Member:
    if not (found := _MEMBER.fullmatch(text)):
        raise ValueError(text)
    slots = SlotSet()
    open_slots: dict[str, dict[int, str]] = {">": {}, "<": {}}
    for word in found["slots"].split():
        match = _SLOTS.fullmatch(word)
        if not match or not int(match[1]) <= int(match[2] or match[1]) < SLOT_COUNT:
            raise ValueError(word)
        if match[3]:
            open_slots[match[3]][int(match[1])] = match[4]
        else:
            slots |= SlotSet.span(int(match[1]), int(match[2] or match[1]))
    return Member(
        id=found["id"],
        address=Address(found["host"], int(found["port"])),
        bus_port=int(found["bus"]),
        config_epoch=int(found["epoch"]),
        master_id=found["master"].strip("-"),
        slots=slots,
        hostname=found["name"],
        flags=int(found["flags"]),
        migrating=open_slots[">"],
        importing=open_slots["<"],
    )
