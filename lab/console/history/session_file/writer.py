"""Writing a session: whole, or as an update to a file that holds the rest of it."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from lab import files
from lab.console.history.position import Position
from lab.console.history.recording import SIGNATURE, Entry, Recording
from lab.console.history.revision import ENGINE_REVISION
from lab.console.history.session_file.reader import NOTE, OUTPUT, UPDATE, VERSION, read
from lab.console.history.session_file.setup_lines import NewerSession, describe_setup
from lab.errors import LabError
from lab.i18n import _
from lab.protocol.display import printable

SHOWN_LIMITS_CHARS = (files.MAX_FILE_BYTES, 100_000, 1000, 50, 0)  # tried until the file fits
LEGEND = (
    "# Each line: when it ended (ms), a check on what happened, and the input. "
    f"Then its reply ({OUTPUT}) and notes ({NOTE})."
)


class TooLarge(LabError):
    """The lab would refuse to open the file, so it does not write it."""


def write(path: Path, recording: Recording) -> None:
    """Only a new file, an empty one or an earlier session that still opens is written over."""
    if os.path.isfile(path) and os.path.getsize(path):
        try:
            earlier = read(files.read_text(path.absolute()))
            if any(entry.revision > ENGINE_REVISION for entry in earlier.entries):
                raise NewerSession
        except NewerSession:
            message = _("{path} is from a newer version of the lab, so it was left alone.")
            raise LabError(message.format(path=path)) from None
        except LabError:
            message = _("{path} is not a sound session, so it was left alone.")
            raise LabError(message.format(path=path)) from None
    files.write_atomically(path, Writer().whole(recording))


class Writer:
    """Remembers what it has written, so that no line is written twice."""

    def __init__(self) -> None:
        self._start_afresh(SHOWN_LIMITS_CHARS[0])

    def whole(self, recording: Recording) -> str:
        """Long replies are cut if the file would otherwise be too large to open."""
        head = [f"{SIGNATURE} {VERSION}", f"engine {ENGINE_REVISION}"]
        head += [*describe_setup(recording.setup), LEGEND]
        timelines = [recording.entries, *recording.branches]
        for limit_chars in SHOWN_LIMITS_CHARS:
            self._start_afresh(limit_chars)
            text = _joined([*head, *self._changes(timelines), *_ending(recording.position)])
            if len(files.encoded(text)) <= files.MAX_FILE_BYTES:
                return text
        message = _("This session's lines come to more than {limit:g} MB, so it cannot be saved.")
        raise TooLarge(message.format(limit=files.MAX_FILE_BYTES / 1e6))

    def update(
        self, timelines: Sequence[list[Entry]], unfinished: Entry | None, position: Position | None
    ) -> str:
        """The text to append. The user's own timeline comes first, and `unfinished` ends it."""
        lines = [UPDATE, *self._changes(timelines)]
        if unfinished:
            lines += self._extend(0, self._tips[0], [unfinished])
        return _joined([*lines, *_ending(position)])

    def _start_afresh(self, limit_chars: int) -> None:
        self._limit_chars = limit_chars
        self._written: list[Entry] = []  # this also keeps each id from being used again
        self._numbers: dict[int, int] = {}  # an entry's id, to its place in the file from 1
        self._tips = {0: 0}  # the number of each timeline's last line
        self._timeline = 0
        self._revision = ENGINE_REVISION

    def _changes(self, timelines: Sequence[list[Entry]]) -> Iterator[str]:
        for timeline in range(max(len(timelines), len(self._tips))):
            entries = timelines[timeline] if timeline < len(timelines) else []
            known = len(entries)
            while known and id(entries[known - 1]) not in self._numbers:
                known -= 1
            fork = self._numbers[id(entries[known - 1])] if known else 0
            if known < len(entries) or fork != self._tips.get(timeline):
                yield from self._extend(timeline, fork, entries[known:])

    def _extend(self, timeline: int, fork: int, entries: list[Entry]) -> Iterator[str]:
        if (timeline, fork) != (self._timeline, self._tips[self._timeline]):
            yield f"branch {timeline} after {fork}"
        self._timeline, self._tips[timeline] = timeline, fork
        for entry in entries:
            self._written.append(entry)
            self._numbers[id(entry)] = self._tips[timeline] = len(self._written)
            yield from self._describe(entry.original or entry)

    def _describe(self, entry: Entry) -> Iterator[str]:
        if entry.revision != self._revision:
            self._revision = entry.revision
            yield f"engine {entry.revision}"
        yield f"{entry.end_ms}{'!' * entry.stopped} {entry.check or '-'} {entry.line}"
        if entry.shown:
            for mark, text in zip(
                (OUTPUT, NOTE), entry.shown.cut_to(self._limit_chars), strict=True
            ):
                yield from (f"  {mark} {printable(line)}" for line in text.split("\n") if text)


def _ending(position: Position | None) -> Iterator[str]:
    if position:
        time_ms = position.next_line_at_ms
        yield f"position {position.lines_done} {-1 if time_ms is None else time_ms}"
    yield "end"


def _joined(lines: list[str]) -> str:
    return "\n".join(lines) + "\n"
