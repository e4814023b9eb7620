"""The first minute: one line to try at a time, from a redirect through gossip to a failover.

Where the user has got to is read from the session's lines, so it is right after an undo. Any other
line ends the tour.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from lab.console.history.session import Session
from lab.i18n import _
from lab.protocol.events import Kind
from lab.protocol.host import Channel
from lab.sim.names import short_name
from lab.sim.world import World

FIRST_LINE = "SET foo bar"
PASSING_TIME = (":step", ":round", ":run", ":news")


class Stop(NamedTuple):
    line: str
    purpose: str


def first_stop() -> Stop:
    return Stop(FIRST_LINE, _("stores a key."))


def next_stop(session: Session) -> Stop | None:
    stops = list(_stops(session.world))
    reached, verb = 0, ""
    for entry in session.entries[: session.position.lines_done]:
        verb = entry.line.split()[0].lower()
        if reached == 0 and entry.line.lower() != FIRST_LINE.lower():
            return None
        if reached < len(stops) and verb == stops[reached].line.split()[0].lower():
            reached += 1
        elif verb not in PASSING_TIME:
            return None
    packets = session.world.network.packets
    if reached == 2 and verb == ":step" and packets and packets[-1].channel is not Channel.BUS:
        return Stop(":step", _("again, until the packet is gossip: a PING."))
    if reached == len(stops) - 2 and _has_failed_over(session.world):
        reached += 1  # there is no promotion left to wait for
    return stops[reached] if reached < len(stops) else None


def _has_failed_over(world: World) -> bool:
    return any(event.kind is Kind.PROMOTED for event in reversed(world.journal.events))


def _stops(world: World) -> Iterator[Stop]:
    yield first_stop()
    if len(world.servers) < 2:
        return
    yield Stop(":step", _("delivers the next packet between the nodes."))
    views = [node.view for s in world.servers.values() if (node := s.node or s.last_run)]
    # With fewer masters, the survivors are no majority, and nobody would be promoted.
    if not views or views[0].size < 3:
        return
    for server in world.servers.values():
        if (node := server.node or server.last_run) and node.view.myself.replicas:
            yield Stop(f":kill {short_name(world, server.name)}", _("crashes a master."))
            yield Stop(":news", _("runs until a node learns something. Ctrl+X does it again."))
            yield Stop(":until promoted", _("runs until a replica has taken its place."))
            yield Stop(":why", _("tells how the others found out."))
            return
