"""One piece of news: who knows it, since when, and from whom. It is read from the journal."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple
from weakref import WeakKeyDictionary

from lab.explain import phrasing
from lab.i18n import N_, _
from lab.protocol.events import Event, Kind
from lab.protocol.slots import NO_SLOTS, SlotSet
from lab.sim.observers.journal import Journal
from lab.sim.world import World

FRESH_MS = 10_000  # how long a rumour that nobody else learns is still the talk of the cluster


class Topic(StrEnum):
    NEW = "new"
    SILENT = "silent"
    FAILED = "failed"
    OWNER = "owner"


class Grasp(StrEnum):
    HEARD = "heard"  # another node suspects it, and this one does not yet
    HOLDS = "holds"
    DROPPED = "dropped"  # it knew, and has since had an answer from that node


LABELS = {
    Topic.NEW: N_("{node} has joined"),
    Topic.SILENT: N_("{node} is silent"),
    Topic.FAILED: N_("{node} has failed"),
    Topic.OWNER: N_("{node} owns {slots}"),
}
TOPICS = {
    Kind.MET: Topic.NEW,
    Kind.DISCOVERED: Topic.NEW,
    Kind.PFAIL: Topic.SILENT,
    Kind.REPORT: Topic.SILENT,
    Kind.FAIL: Topic.FAILED,
    Kind.FAIL_LEARNED: Topic.FAILED,
    Kind.SLOTS_LEARNED: Topic.OWNER,
}


class Knower(NamedTuple):
    node: str  # its address
    at_ms: int  # when it first knew
    teller: str | None  # None if it found out by itself
    grasp: Grasp  # as it is now
    held_ms: int | None  # since when it has held it itself


class RumourKey(NamedTuple):
    """Names the same news after a rewind, and on another branch."""

    topic: Topic
    about: str
    nth: int  # a node can fall silent many times


@dataclass(frozen=True)
class Rumour:
    key: RumourKey
    label: str  # such as "7000 is silent"
    knows: tuple[Knower, ...]  # in the order in which they learned it
    unaware: tuple[str, ...]  # the nodes that are not stopped, and have yet to learn it

    @property
    def about(self) -> str:
        return self.key.about

    @property
    def topic(self) -> Topic:
        return self.key.topic

    @property
    def began_ms(self) -> int:
        return self.knows[0].at_ms


def latest(world: World, about: str = "", topic: Topic | None = None) -> Rumour | None:
    """The last to have begun: about the node at this address, or about any."""
    keys = reversed(_mill_of(world.journal).spreads)
    key = next((k for k in keys if about in ("", k.about) and topic in (None, k.topic)), None)
    return find(world, key) if key else None


def topic_of(event: Event) -> tuple[Topic, str] | None:
    """The rumour that an event may be a part of, and the node that it is about."""
    if event.kind is Kind.PROMOTED:
        return Topic.OWNER, event.node
    return (TOPICS[event.kind], event.subject) if event.kind in TOPICS else None


def fresh(world: World) -> Rumour | None:
    """The latest, if it has lately reached anyone."""
    rumour = latest(world)
    return rumour if rumour and world.now_ms - rumour.knows[-1].at_ms <= FRESH_MS else None


def find(world: World, key: RumourKey) -> Rumour | None:
    """As it stands now. None before it has begun."""
    if (spread := _mill_of(world.journal).spreads.get(key)) is None:
        return None
    label = _(LABELS[key.topic]).format(
        node=phrasing.place(world, key.about), slots=phrasing.slot_list(spread.slots)
    )
    unaware = tuple(
        name
        for name, server in world.servers.items()
        if server.process and name != key.about and name not in spread.knowers
    )
    return Rumour(key, label, tuple(spread.knowers.values()), unaware)


@dataclass
class _Spread:
    key: RumourKey
    slots: SlotSet
    knowers: dict[str, Knower] = field(default_factory=dict)
    is_denied: bool = False  # its subject has answered someone, so the next doubt is other news

    def reach(self, event: Event, teller: str | None, grasp: Grasp = Grasp.HOLDS) -> None:
        held_ms = event.at_ms if grasp is Grasp.HOLDS else None
        known = self.knowers.get(event.node)
        if known is None:
            self.knowers[event.node] = Knower(event.node, event.at_ms, teller, grasp, held_ms)
        elif known.grasp is Grasp.HEARD:
            self.knowers[event.node] = known._replace(grasp=grasp, held_ms=held_ms)

    def drop(self, node: str) -> None:
        if known := self.knowers.get(node):
            self.knowers[node] = known._replace(grasp=Grasp.DROPPED)


class _Mill:
    """Sorts events into rumours. It reads each event once, since the screen asks at every frame."""

    def __init__(self) -> None:
        self.spreads: dict[RumourKey, _Spread] = {}
        self.last_read = 0
        self._current: dict[tuple[Topic, str], _Spread] = {}

    def read(self, event: Event) -> None:
        about, facts = event.subject, event.facts
        match event.kind:
            case Kind.MET if facts.get("is_newcomer"):
                self._begin(Topic.NEW, about).reach(event, None)
            case Kind.MET | Kind.DISCOVERED:
                self._pass_on(Topic.NEW, event, facts.get("teller"))
            case Kind.PFAIL:
                self._doubt(Topic.SILENT, about).reach(event, None)
            case Kind.REPORT:
                self._pass_on(Topic.SILENT, event, facts["reporter"], Grasp.HEARD)
            case Kind.FAIL:
                self._doubt(Topic.FAILED, about).reach(event, None)
            case Kind.FAIL_LEARNED:
                self._doubt(Topic.FAILED, about).reach(event, facts["teller"])
            case Kind.PFAIL_CLEARED | Kind.FAIL_CLEARED | Kind.REPORT_WITHDRAWN:
                self._deny(event)
            case Kind.PROMOTED | Kind.SLOTS_ADDED:
                self._begin(Topic.OWNER, event.node, facts["slots"]).reach(event, None)
            case Kind.SLOT_ASSIGNED if about == event.node:
                self._begin(Topic.OWNER, about, SlotSet.single(facts["slot"])).reach(event, None)
            case Kind.SLOT_ASSIGNED:
                self._pass_on_claim(event, SlotSet.single(facts["slot"]))
            case Kind.SLOTS_LEARNED:
                self._pass_on_claim(event, facts["slots"])

    def _begin(self, topic: Topic, about: str, slots: SlotSet = NO_SLOTS) -> _Spread:
        earlier = self._current.get((topic, about))
        key = RumourKey(topic, about, earlier.key.nth + 1 if earlier else 1)
        spread = self.spreads[key] = self._current[topic, about] = _Spread(key, slots)
        return spread

    def _doubt(self, topic: Topic, about: str) -> _Spread:
        spread = self._current.get((topic, about))
        return spread if spread and not spread.is_denied else self._begin(topic, about)

    def _pass_on(
        self, topic: Topic, event: Event, teller: str | None, grasp: Grasp = Grasp.HOLDS
    ) -> None:
        if spread := self._current.get((topic, event.subject)):
            spread.reach(event, teller, grasp)

    def _pass_on_claim(self, event: Event, slots: SlotSet) -> None:
        """One packet can bring the news of several claims, as it does during a reshard."""
        spread = self._current.get((Topic.OWNER, event.subject))
        while spread and slots:
            if spread.slots & slots:
                spread.reach(event, event.via.source if event.via else None)
                slots -= spread.slots
            spread = self.spreads.get(spread.key._replace(nth=spread.key.nth - 1))

    def _deny(self, event: Event) -> None:
        for topic in (Topic.SILENT, Topic.FAILED):
            if (spread := self._current.get((topic, event.subject))) is None:
                continue
            known = spread.knowers.get(event.node)
            if event.kind is not Kind.REPORT_WITHDRAWN:
                spread.is_denied = True
                spread.drop(event.node)
            elif known and known.grasp is Grasp.HEARD and known.teller == event.facts["reporter"]:
                spread.drop(event.node)


# A journal only grows. A rewind makes another, which is then read from its start.
_MILLS: WeakKeyDictionary[Journal, _Mill] = WeakKeyDictionary()


def _mill_of(journal: Journal) -> _Mill:
    mill = _MILLS.setdefault(journal, _Mill())
    for event in journal.since(mill.last_read):
        mill.read(event)
    mill.last_read = journal.last_id
    return mill
