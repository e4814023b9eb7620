"""Asking why, and reading the record."""

from __future__ import annotations

import re

from lab.console.console import Console
from lab.console.lines import read_count
from lab.console.verbs.clock import read_kind
from lab.console.verbs.verb import Scope, verb
from lab.errors import LabError
from lab.explain import phrasing, replies, why, why_not
from lab.explain.sentences import is_notable, sentence
from lab.i18n import N_, _
from lab.protocol.events import Event, Kind
from lab.sim import names
from lab.sim.observers.journal import MAX_EVENTS
from lab.sim.world import World
from lab.views.server_log import log_lines

EVENTS_LISTED = 20
MAX_LINES = 1000


@verb(
    ":why [NODE|down|lost|EVENT|#NUMBER]",
    N_("Explain the last reply or an event, or what a node is waiting for."),
    Scope.LOOKS,
)
def why_(console: Console, topic: str = "") -> str:
    world, topic = console.world, topic.lower()
    if not topic:
        exchange = console.last_exchange
        lines = replies.explain(world, exchange) if exchange else _why_latest(world)
    elif number := re.fullmatch(r"[#e]([0-9]{1,12})", topic):
        lines = why.explain(world, _numbered(world, int(number[1])))
    elif topic in ("down", "clusterdown"):
        lines = why_not.explain_down(world) or _why_not_down(world)
    elif topic[-1].isdecimal():
        lines = _why_node(world, topic)
    else:
        lines = _why_kind(world, read_kind(topic))
    return "\n".join(lines)


@verb(":events [COUNT|all|EVENT]", N_("List the latest events, with their numbers."), Scope.LOOKS)
def events(console: Console, which: str = str(EVENTS_LISTED)) -> str:
    world, limit = console.world, MAX_LINES
    found = world.journal.events
    if which[:1].isdecimal():
        found, limit = list(filter(is_notable, found)), read_count(which, MAX_EVENTS)
    elif which.lower() != "all":
        kind = read_kind(which)
        found = [event for event in found if event.kind is kind]
    shown = found[-limit:]
    lines = [
        line
        for label, event in zip(phrasing.labels(shown), shown, strict=True)
        for line in phrasing.wrap(sentence(world, event), label)
    ]
    return "\n".join(_earlier(len(found) - limit) + lines) or _("There are no such events yet.")


@verb(":log NODE", N_("Print a node's log, as Redis writes it."), Scope.LOOKS)
def log(console: Console, node: str) -> str:
    lines = log_lines(console.world, names.find_server(console.world, node).address)
    shown = _earlier(len(lines) - MAX_LINES) + lines[-MAX_LINES:]
    return "\n".join(shown) or _("It has logged nothing since the run began.")


def _earlier(count: int) -> list[str]:
    return [_("… {count} earlier").format(count=count)] if count > 0 else []


def _latest(world: World, kind: Kind) -> Event | None:
    return next((event for event in reversed(world.journal.events) if event.kind is kind), None)


def _numbered(world: World, number: int) -> Event:
    if event := world.journal.get(number):
        return event
    raise LabError(_("There is no event #{number}. :events lists them.").format(number=number))


def _why_latest(world: World) -> list[str]:
    if event := next(filter(is_notable, reversed(world.journal.events)), None):
        # A change of state in the same instant is only the echo of the news that caused it.
        cause = world.journal.get(max(event.causes, default=0))
        if event.kind is Kind.CLUSTER_OK and cause and cause.at_ms == event.at_ms:
            event = cause
        return why.explain(world, event)
    return [_("Nothing has happened yet. Try GET foo, or :kill a node and :run 10s.")]


def _why_not_down(world: World) -> list[str]:
    lines = [_("No running node says that the cluster is down.")]
    if event := _latest(world, Kind.CLUSTER_DOWN):
        lines += [_("The last time that one did:"), *why.explain(world, event)]
    return lines


def _why_node(world: World, name: str) -> list[str]:
    try:
        server = names.find_server(world, name)
    except LabError as error:
        if not (re.fullmatch("[0-9]{1,9}", name) and world.journal.get(int(name))):
            raise
        hint = _("For the event, write :why #{number}.").format(number=name)
        raise LabError(f"{error} {hint}") from None
    return why_not.explain_node(world, server)


def _why_kind(world: World, kind: Kind) -> list[str]:
    if event := _latest(world, kind):
        return why.explain(world, event)
    waiting = why_not.explain_no_failover(world) if kind in (Kind.PROMOTED, Kind.FAIL) else []
    return [_("There has been no {event} event.").format(event=kind), *waiting]


VERBS = (why_, events, log)
