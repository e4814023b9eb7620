"""One line for like events: many nodes that do one thing, or one node that does it to many."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import NamedTuple

from lab.explain.why import is_action
from lab.protocol.events import Event, Kind
from lab.tui.panels.event_marks import mark_of

MAX_REPEATS = 5  # of a milestone. Lesser events are folded as soon as they repeat
MAX_SUBJECTS = 2
GAP_MS = 3000

# Their sentences read as well with a list of nodes for a subject.
ABOUT_PEERS = (Kind.PFAIL, Kind.PFAIL_CLEARED, Kind.FAIL_CLEARED, Kind.MET)
# Folding across one of these would move an event to before the one that it undoes.
OPPOSITES = {
    one: other
    for pair in (
        (Kind.PFAIL, Kind.PFAIL_CLEARED),
        (Kind.FAIL, Kind.FAIL_CLEARED),
        (Kind.CLUSTER_DOWN, Kind.CLUSTER_OK),
    )
    for one, other in (pair, pair[::-1])
}


class Entry(NamedTuple):
    event: Event
    subjects: frozenset[str] = frozenset()  # if its node did the same to several
    repeats: int = 0  # how many other nodes did the same soon after


def entries_of(events: list[Event]) -> list[Entry]:
    entries: list[Entry] = []
    for run in _runs([Entry(e) for e in events], lambda e: e.event.node, lambda e: e.subject):
        if run[0].event.kind in ABOUT_PEERS and len(run) > MAX_SUBJECTS:
            run = [Entry(run[0].event, frozenset(entry.event.subject for entry in run))]
        entries += run
    entries.sort(key=lambda entry: entry.event.id)
    folded: list[Entry] = []
    for run in _runs(entries, lambda e: e.subjects or e.event.subject, lambda e: e.node):
        if len(run) > MAX_REPEATS or not mark_of(run[0].event.kind).weight:
            run = [run[0]._replace(repeats=len(run) - 1)]
        folded += run
    return sorted(folded, key=lambda entry: entry.event.id)


def _runs(
    entries: list[Entry], shared: Callable[[Entry], Hashable], differing: Callable[[Event], str]
) -> list[list[Entry]]:
    """Those of one kind and reason, close in time, with no act of the user's between them."""
    runs: list[dict[str, Entry]] = []
    growing: dict[Kind, dict[Hashable, dict[str, Entry]]] = {}
    for entry in entries:
        event = entry.event
        if is_action(event):
            growing = {event.kind: growing.get(event.kind, {})}
        elif event.kind in OPPOSITES:
            growing.pop(OPPOSITES[event.kind], None)
        of_kind, likeness = growing.setdefault(event.kind, {}), (event.reason, shared(entry))
        run = of_kind.get(likeness)
        if (
            run is None
            or differing(event) in run
            or event.at_ms - next(reversed(run.values())).event.at_ms > GAP_MS
        ):
            run = of_kind[likeness] = {}
            runs.append(run)
        run[differing(event)] = entry
    return [list(run.values()) for run in runs]
