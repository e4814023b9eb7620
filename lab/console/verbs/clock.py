"""Letting time pass."""

from __future__ import annotations

from difflib import get_close_matches

from lab.console.console import Console
from lab.console.first_kinds import FIRST_KINDS
from lab.console.lines import MAX_DURATION_MS, read_count, read_duration, seconds
from lab.console.task import Outcome, Task
from lab.console.verbs.verb import verb
from lab.errors import LabError
from lab.i18n import N_, _
from lab.protocol.events import Kind
from lab.sim import names
from lab.sim.world import World

ROUND_MS = 1000
MIN_SEARCH_MS = 120_000
SEARCH_TIMEOUTS = 10
MAX_STEPS = 100_000

EVENT_ALIASES = {
    "failover": "promoted",
    "down": "cluster_down",
    "ok": "cluster_ok",
    "lost": "writes_lost",
}


def _time_now(world: World) -> str:
    return _("The time is {time}.").format(time=seconds(world.now_ms))


class Elapse(Task):
    ends_early = False

    def __init__(self, world: World, duration_ms: int) -> None:
        self.world = world
        self.started_ms = world.clock.now_ms
        self.deadline_ms = self.started_ms + duration_ms

    def progress(self) -> float:
        passed_ms = self.world.clock.now_ms - self.started_ms
        return passed_ms / (self.deadline_ms - self.started_ms or 1)

    def conclude(self) -> Outcome:
        return Outcome(_time_now(self.world))


class Rounds(Elapse):
    tells_story = True


class Stepping(Task):
    tells_story = True

    def __init__(self, world: World, count: int) -> None:
        self.world = world
        self.deadline_ms = world.clock.now_ms + MIN_SEARCH_MS * count
        self._steps_left = count
        self._packets, self._last_event = world.network.packets_delivered, world.journal.last_id

    def is_done(self) -> bool:
        packets, journal = self.world.network.packets_delivered, self.world.journal
        events = journal.since(self._last_event)
        if packets > self._packets or any(event.kind in FIRST_KINDS for event in events):
            self._steps_left -= 1
        self._packets, self._last_event = packets, journal.last_id
        return self._steps_left <= 0

    def conclude(self) -> Outcome:
        return Outcome(_time_now(self.world))


class Until(Task):
    def __init__(self, world: World, kind: Kind, node: str) -> None:
        self.world = world
        self.kind = kind
        self.watch = world.journal.watch(kind, node)
        limit_ms = max(MIN_SEARCH_MS, SEARCH_TIMEOUTS * world.setup.node_timeout_ms)
        self.deadline_ms = world.clock.now_ms + limit_ms

    def is_done(self) -> bool:
        return self.watch.has_seen()

    def conclude(self) -> Outcome:
        time = seconds(self.world.now_ms)
        if self.watch.event:
            return Outcome(_("Stopped at {event}, at {time}.").format(event=self.kind, time=time))
        return Outcome(_("No {event} happened by {time}.").format(event=self.kind, time=time))


@verb(":step [COUNT]", N_("Advance by one packet or decision."))
def step(console: Console, count: str = "1") -> Task:
    return Stepping(console.world, read_count(count, MAX_STEPS))


@verb(":round [COUNT]", N_("Advance by gossip rounds, of one second each."))
def round_(console: Console, count: str = "1") -> Task:
    return Rounds(console.world, read_count(count, MAX_DURATION_MS // ROUND_MS) * ROUND_MS)


@verb(":run TIME", N_("Advance by a length of time, such as 200ms, 5s, 2m or 1h."))
def run(console: Console, duration: str, unit: str = "") -> Task:
    return Elapse(console.world, read_duration(duration + unit))


def read_kind(event: str) -> Kind:
    name = EVENT_ALIASES.get(event.lower(), event.lower().replace("-", "_"))
    if name not in tuple(Kind):
        nearest = get_close_matches(name[:40], [*Kind, *EVENT_ALIASES], n=1) or [Kind.PROMOTED]
        raise LabError(
            _("There is no event called {event!r}. Did you mean {nearest}?").format(
                event=event[:40], nearest=nearest[0]
            )
        )
    return Kind(name)


@verb(":until EVENT [NODE]", N_("Advance to an event, such as pfail, fail or promoted."))
def until(console: Console, event: str, node: str = "") -> Task:
    world = console.world
    return Until(world, read_kind(event), node and names.find_server(world, node).name)


VERBS = (step, round_, run, until)
