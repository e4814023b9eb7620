"""What one node, or one smart client, thinks of every node and of a chosen slot."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from lab.clients.slot_cache import SlotCache
from lab.node.reading.reading import NodeReading
from lab.protocol.messages import Address
from lab.protocol.slots import ALL_SLOTS, NO_SLOTS
from lab.sim.names import short_name
from lab.sim.world import World


class Belief(NamedTuple):
    standing: str
    master: str = ""  # whose replica it is thought to be

    @property
    def is_well(self) -> bool:
        return self.standing in ("master", "replica")


class SlotBelief(NamedTuple):
    owner: str  # empty for nobody
    epoch: int | None  # None for a client, which knows no epochs


UNKNOWN, MASTER = Belief("unknown"), Belief("master")
SIMPLE = {
    name: Belief(name) for name in ("replica", "pfail", "fail", "noaddr", "handshake")
}  # made once, for speed


@dataclass
class Observer:
    """One row. Nodes are keyed by id, since an address can pass to a new node."""

    name: str
    beliefs: dict[str, Belief]
    reports: dict[str, int]
    slot: SlotBelief
    opening: str = ""  # →7001 while it migrates the slot, ←7002 while it imports it
    state: str = ""  # the cluster's: ok or down


def observe(world: World, name: str, node: NodeReading, slot: int) -> Observer:
    view, reports = node.view, {}
    beliefs: dict[str, Belief] = {}
    for peer in view.roster:
        flags = peer.flags
        if flags.handshake:  # its id is made up until the handshake ends
            beliefs.setdefault(_id_at(world, peer.address), SIMPLE["handshake"])
        elif flags.failing or flags.noaddr:
            beliefs[peer.id] = SIMPLE[
                "fail" if flags.fail else "pfail" if flags.pfail else "noaddr"
            ]
        elif peer.flags.replica:
            beliefs[peer.id] = Belief("replica", node.label(peer.master) if peer.master else "")
        else:
            beliefs[peer.id] = MASTER
        if not flags.fail and (count := node.reports_on(peer)) is not None:
            reports[peer.id] = count
    owner = view.owner_of(slot)
    claim = SlotBelief(node.label(owner), owner.config_epoch) if owner else SlotBelief("", None)
    opening = "".join(
        f" {arrow}{short_name(world, node.label(slots[slot]))}"
        for arrow, slots in (("→", view.migrating), ("←", view.importing))
        if slot in slots
    )
    return Observer(name, beliefs, reports, claim, opening, "ok" if node.health.ok else "down")


def observe_client(world: World, name: str, cache: SlotCache, slot: int) -> Observer:
    beliefs: dict[str, Belief] = {}
    for cached in cache.ranges:
        beliefs |= {_id_at(world, replica): SIMPLE["replica"] for replica in cached.replicas}
    beliefs |= {_id_at(world, cached.master): MASTER for cached in cache.ranges}
    found = cache.find(slot)
    return Observer(name, beliefs, {}, SlotBelief(str(found.master) if found else "", None))


def _id_at(world: World, address: Address) -> str:
    server = world.servers.get(str(address))
    return (server and server.node_id) or str(address)


def telling_slot(world: World) -> int | None:
    """One that is open, or that the nodes disagree about, or whose owner is in doubt."""
    views = [server.node.view for server in world.servers.values() if server.node]
    for view in views:
        for slot in (*view.migrating, *view.importing):
            return slot
    claims = [{owner.id: owner.slots for owner in view.owners} for view in views if view.owners]
    odd = NO_SLOTS
    if other := next((claim for claim in claims if claim != claims[0]), None):
        for node_id in claims[0] | other:
            odd |= claims[0].get(node_id, 0) ^ other.get(node_id, 0)
    doubted = (o.slots for view in views for o in view.owners if o.flags.failing)
    unowned = ALL_SLOTS - views[0].assigned if claims and views[0].owners else NO_SLOTS
    return next(iter(odd or next(doubted, unowned)), None)
