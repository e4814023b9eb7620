"""The notable events of the current branch, its kept future included.

A world knows only its own past. The timeline also marks what lies ahead after a rewind, so the
events are remembered here until a new branch replaces them.
"""

from __future__ import annotations

from bisect import bisect_right

from lab.console.history.session import Session
from lab.explain.sentences import is_notable
from lab.protocol.events import Event, Kind

EVENTS_KEPT = 20_000
SLOT_MOVES = (Kind.SLOT_OPENED, Kind.SLOT_CLOSED, Kind.SLOT_ASSIGNED)
SLOTS_PER_BURST = 3
BURST_GAP_MS = 1000


class NotableEvents:
    def __init__(self, session: Session) -> None:
        self.events: list[Event] = []
        self._session = session
        self._branch = session.entries
        self._seen = 0
        self._moved_slots: set[int] = set()
        self._last_move_ms = 0
        if session.in_past:
            position = session.position
            session.seek(session.end_ms)
            self.update()
            session.go_to(position)
        self.update()

    def update(self) -> list[Event]:
        """Take in what has happened, and give the events that are happening for the first time."""
        session, journal = self._session, self._session.world.journal
        branched = session.entries is not self._branch
        if branched:
            self._branch, self._seen, self.events = session.entries, 0, []
            self._moved_slots.clear()
        fresh = list(filter(self._is_wanted, journal.since(self._seen)))
        self._seen = max(self._seen, journal.last_id)
        self.events += fresh
        del self.events[:-EVENTS_KEPT]
        return [] if branched else fresh

    def _is_wanted(self, event: Event) -> bool:
        """A slot that is moved by hand is news. Of a reshard's thousands, only the first are."""
        if event.kind not in SLOT_MOVES:
            return is_notable(event)
        if event.at_ms - self._last_move_ms > BURST_GAP_MS:
            self._moved_slots.clear()
        self._last_move_ms = event.at_ms
        self._moved_slots.add(event.facts["slot"])
        return len(self._moved_slots) <= SLOTS_PER_BURST

    def latest(self, count: int) -> list[Event]:
        """Of those that have happened by now."""
        last_id = self._session.world.journal.last_id
        end = bisect_right(self.events, last_id, key=lambda event: event.id)
        return self.events[max(end - count, 0) : end]
