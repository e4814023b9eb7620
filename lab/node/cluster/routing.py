"""Whether this node serves a command, or where it sends the client instead.

A node never forwards a command. MOVED says "that slot is someone else's: remember that". ASK says
"the slot is still mine, but it is being moved and this key is not here: try there, this once".
"""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

from lab.node.cluster.view import Peer
from lab.node.replication import master
from lab.node.server.admission import Query
from lab.node.server.client import Client
from lab.protocol.replies import Error
from lab.protocol.slots import key_slot

if TYPE_CHECKING:
    from lab.node.node import Node

CROSSSLOT = Error("CROSSSLOT Keys in request don't hash to the same slot")
TRYAGAIN = Error("TRYAGAIN Multiple keys request during rehashing of slot")
UNSERVED = Error("CLUSTERDOWN Hash slot not served")
DOWN = Error("CLUSTERDOWN The cluster is down")
DOWN_FOR_WRITES = Error("CLUSTERDOWN The cluster is down and only accepts read commands")
NOREPLICAS = Error("NOREPLICAS Not enough good replicas to write.")
READONLY = Error("READONLY You can't write against a read only replica.")
MASTERDOWN = Error(
    "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'."
)


class Route(NamedTuple):
    reason: str
    error: Error | None = None  # None when the command is served here
    slot: int = -1
    target: Peer | None = None


NO_KEYS = Route("no_keys")
OWNER = Route("owner")


def admit(node: Node, client: Client, query: Query) -> Route:
    """Routing comes first, and then what the state of replication allows."""
    found = route(node, client, query) if node.settings.cluster_enabled else NO_KEYS
    return found if found.error else check_replication(node, query.flags) or found


def route(node: Node, client: Client, query: Query) -> Route:
    """The first rule that matches decides."""
    view, keys, flags = node.view, query.keys, query.flags
    if not keys:
        return NO_KEYS
    slot = key_slot(keys[0])
    owner = view.owner_of(slot)
    if owner is None:
        return Route("unassigned", UNSERVED, slot)
    if len(keys) > 1 and any(key_slot(key) != slot for key in keys):
        return Route("cross_slot", CROSSSLOT, slot)
    if not node.health.ok and (error := _refusal_while_down(node, query)):
        return Route("down", error, slot)

    leaving_for = view.migrating.get(slot) if owner is view.myself else None
    if leaving_for or slot in view.importing:
        if query.name == "migrate":
            return Route("migrate")
        missing = sum(not node.db.holds(key) for key in query.stored_keys)
        if leaving_for:
            if missing and missing == len(query.stored_keys):
                return OWNER if leaving_for is owner else redirect(node, "ASK", slot, leaving_for)
            return Route("half_moved", TRYAGAIN, slot) if missing else Route("not_moved_yet")
        if client.asking or "asking" in flags:
            if missing and len(set(keys)) > 1:
                return Route("half_moved", TRYAGAIN, slot)
            return Route("asking")

    if owner is view.myself:
        return OWNER
    if owner is view.myself.master:
        if (client.readonly or query.has_shard_channels) and "write" not in flags:
            return Route("replica_read")
        return redirect(node, "MOVED", slot, owner)._replace(reason="replica")
    if slot in view.importing:
        return redirect(node, "MOVED", slot, owner)._replace(reason="not_asking")
    return redirect(node, "MOVED", slot, owner)


def check_replication(node: Node, flags: Collection[str]) -> Route | None:
    """The refusal, if any, that the state of replication adds to a command routed here."""
    if "write" in flags:
        if node.replication.upstream:
            return Route("read_only", READONLY)
        if not master.has_enough_replicas(node):
            return Route("no_replicas", NOREPLICAS)
    if "stale" not in flags and master.refuses_stale_reads(node):
        return Route("master_down", MASTERDOWN)
    return None


def redirect(node: Node, word: str, slot: int, target: Peer) -> Route:
    error = Error(f"{word} {slot} {endpoint(node, target)}:{target.contact.port}")
    return Route(word.lower(), error, slot, target)


def endpoint(node: Node, peer: Peer) -> str:
    """The name by which this node tells clients to reach a peer."""
    match node.settings.preferred_endpoint:
        case "ip":
            return peer.contact.ip
        case "hostname":
            return peer.labels.hostname or "?"
    return ""


def _refusal_while_down(node: Node, query: Query) -> Error | None:
    if query.has_shard_channels:
        return None if node.settings.allow_shard_pubsub_when_down else DOWN
    if not node.settings.allow_reads_when_down:
        return DOWN
    return DOWN_FOR_WRITES if "write" in query.flags else None
