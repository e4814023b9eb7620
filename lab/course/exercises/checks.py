"""What an observer can see to be wrong with a cluster, in a sentence that a student can act on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lab.explain.sentences import sentence
from lab.i18n import _
from lab.node.reading.reading import NodeReading
from lab.protocol.events import Event, Kind
from lab.protocol.slots import ALL_SLOTS, NO_SLOTS, SlotSet, key_slot
from lab.sim.world import World


class Violation(NamedTuple):
    message: str
    at_ms: int


def ill_health(world: World) -> str:
    return next(_ailments(_running(world)), "")


def _running(world: World) -> dict[str, NodeReading]:
    return {name: server.node for name, server in world.servers.items() if server.node}


def _ailments(nodes: dict[str, NodeReading]) -> Iterator[str]:
    claims = {name: node.view.myself.slots for name, node in nodes.items()}
    served = NO_SLOTS
    for name, slots in claims.items():
        if shared := slots & served:
            rival = next(other for other in claims if claims[other] & shared)
            yield _("{one} and {other} both claim slots {slots}.").format(
                one=rival, other=name, slots=_brief(shared & claims[rival])
            )
        served |= slots
    if unserved := ALL_SLOTS - served:
        yield _("No running master serves slots {slots}.").format(slots=_brief(unserved))
    for name, node in nodes.items():
        for slot in node.view.migrating:
            yield _("Slot {slot} is still MIGRATING on {node}.").format(slot=slot, node=name)
        for slot in node.view.importing:
            yield _("Slot {slot} is still IMPORTING on {node}.").format(slot=slot, node=name)
        for other, slots in claims.items():
            peer = node.view.peers.get(nodes[other].view.myself.id)
            if peer is None:
                yield _("{node} has never met {other}.").format(node=name, other=other)
            elif unknown := slots - peer.slots:
                yield _("{node} does not believe that {other} serves slots {slots}.").format(
                    node=name, other=other, slots=_brief(unknown)
                )
        if not node.health.ok:
            yield _("{node} says that the cluster is down.").format(node=name)


def _brief(slots: SlotSet) -> str:
    ranges = str(slots).split()
    return " ".join(ranges[:4]) + " …" * (len(ranges) > 4)


def owner_of(world: World, slot: int) -> str:
    """Empty if no running master claims the slot."""
    selves = {name: node.view.myself for name, node in _running(world).items()}
    epochs = {name: myself.config_epoch for name, myself in selves.items() if slot in myself.slots}
    return max(epochs, key=epochs.__getitem__, default="")


def missing_data(world: World, values: Mapping[str, str]) -> str:
    nodes = _running(world)
    for key, value in values.items():
        slot, wanted = key_slot(key), value.encode()
        holders = [name for name, node in nodes.items() if _value(node, key) == wanted]
        owner = owner_of(world, slot)
        if owner in holders:
            continue
        if not owner:
            text = _("The key {key} is in slot {slot}, which no running master serves.")
        elif _value(nodes[owner], key) is not None:
            text = _("The key {key} has the wrong value on {owner}. It should be {value!r}.")
        elif holders:
            text = _("The key {key} is stranded on {holder}, while {owner} serves its slot {slot}.")
        else:
            text = _("The key {key} is gone from {owner}, which serves its slot {slot}.")
        holder = next(iter(holders), "")
        return text.format(key=key, slot=slot, owner=owner, value=value, holder=holder)
    return ""


def _value(node: NodeReading, key: str) -> object:
    return node.db.values.get(key.encode())


def lost_writes(world: World) -> Violation | None:
    ledger = world.ledger
    if not ledger.lost:
        return None
    text = _("{lost} of {count} acknowledged writes were lost.").format(
        lost=ledger.lost, count=ledger.acknowledged
    )
    first = next((e for e in ledger.losses if e.kind is not Kind.WRITES_RECOVERED), None)
    if first is None:
        return Violation(text, world.now_ms)
    return Violation(f"{text}\n{sentence(world, first)}", first.at_ms)


def two_winners(world: World) -> Violation | None:
    winners: dict[int, Event] = {}
    for event in world.journal.events:
        if event.kind is not Kind.PROMOTED or event.reason != "elected":
            continue
        first = winners.setdefault(event.facts["epoch"], event)
        if first is not event:
            both = [voter for voter in _voters(world, first) if voter in _voters(world, event)]
            text = _("Two winners in epoch {epoch}: {one} and {other}.\n{voters} voted for both.")
            names = {"one": first.node, "other": event.node, "voters": ", ".join(both)}
            return Violation(text.format(epoch=event.facts["epoch"], **names), event.at_ms)
    return None


def _voters(world: World, promotion: Event) -> list[str]:
    votes = map(world.journal.get, promotion.causes)
    return [vote.node for vote in votes if vote and vote.kind is Kind.VOTE_GRANTED]
