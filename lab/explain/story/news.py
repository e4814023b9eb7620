"""What a packet taught its receiver, from the events that the receiver recorded as it read it."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from operator import attrgetter

from lab.explain import phrasing
from lab.i18n import N_, _
from lab.protocol.events import Delivery, Event, Kind
from lab.protocol.messages import Message, MessageType
from lab.sim.network.packets import Packet
from lab.sim.world import World

# The weightiest first, for a packet that brings several.
TAGS = {
    Kind.FAIL_LEARNED: N_("FAIL {node}"),
    Kind.REPORT: N_("{node}?"),
    Kind.FAIL: N_("{node}?"),
    Kind.VOTE_GRANTED: N_("vote?"),
    Kind.VOTE_REFUSED: N_("vote?"),
    Kind.SLOTS_LEARNED: N_("{node} owns"),
    Kind.MEETING: N_("meet {node}"),
    Kind.MET: N_("{node} exists"),
    Kind.DISCOVERED: N_("{node} exists"),
    Kind.FAIL_CLEARED: N_("{node} is back"),
    Kind.PFAIL_CLEARED: N_("{node} is back"),
    Kind.REPORT_WITHDRAWN: N_("{node} is back"),
    Kind.FORGOTTEN: N_("forget {node}"),
    Kind.ADDRESS_CHANGED: N_("{node} moved"),
    Kind.WRITES_PAUSED: N_("pause"),
    Kind.UPDATE_SENT: N_("old claim"),
}


def is_stale(event: Event) -> bool:
    """A report on a node that is FAIL already is kept, and changes nothing."""
    return event.kind is Kind.REPORT and "verdict" not in event.facts


def delivery_of(packet: Packet) -> Delivery | None:
    """As an event would name it. None off the bus."""
    message = packet.payload
    if type(message) is not Message:
        return None
    return Delivery(packet.source, message.type.name, message.occasion, packet.sent_ms)


def learned_from(world: World, packet: Packet) -> list[Event]:
    via, events = delivery_of(packet), world.journal.events
    if via is None:
        return []
    at_ms, when = packet.arrived_ms - world.clock.origin_ms, attrgetter("at_ms")
    then = events[bisect_left(events, at_ms, key=when) : bisect_right(events, at_ms, key=when)]
    return [e for e in then if e.via == via and e.node == packet.target and not is_stale(e)]


def news_on(world: World, packet: Packet) -> str:
    """A word or two, such as "7000?" or "7006 exists". Empty if its receiver learned nothing."""
    if type(packet.payload) is Message and packet.payload.type is MessageType.FAILOVER_AUTH_ACK:
        return _("vote")  # counting one is no event
    subjects = {event.kind: event.subject for event in reversed(learned_from(world, packet))}
    kind = next((kind for kind in TAGS if kind in subjects), None)
    return _(TAGS[kind]).format(node=phrasing.place(world, subjects[kind])) if kind else ""
