"""Replica migration: a spare replica moves to a master that has lost its own.

No message is exchanged. Every replica works out who should go, the one with the smallest id among
those of the best-covered masters, and only that one goes.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from lab.node.cluster import roles
from lab.node.cluster.view import Peer
from lab.protocol.messages import FAILING, MIGRATE_TO, NOADDR

if TYPE_CHECKING:
    from lab.node.node import Node

ORPHAN_DELAY_MS = 5000  # a master that has just been promoted is about to be followed anyway


def working_replicas(master: Peer) -> int:
    return sum(not replica.has_failed for replica in master.replicas)


def is_orphan(peer: Peer) -> bool:
    """A master that was meant to have no replicas is not an orphan."""
    bereft = bool(peer.flags & MIGRATE_TO) and not working_replicas(peer)
    return bereft and not peer.is_replica and not peer.has_failed


def consider(node: Node, my_master: Peer) -> None:
    roster = node.view.roster
    if not (node.settings.allow_replica_migration and node.health.ok):
        return
    if not any(is_orphan(owner) and not owner.flags & NOADDR for owner in node.view.owners):
        return
    most = max(working_replicas(peer) for peer in roster if not peer.has_failed)
    healthy = sum(not replica.flags & FAILING for replica in my_master.replicas)
    if my_master.has_failed or most < 2 or working_replicas(my_master) < most:
        return
    if healthy <= node.settings.migration_barrier:
        return

    # As in Redis, these timers are touched only while there is an orphan, so an old one survives.
    for peer in roster:
        peer.orphaned_ms = (peer.orphaned_ms or node.now_ms) if is_orphan(peer) else 0
    orphan = next(peer for peer in roster if peer.orphaned_ms and peer.slots)
    spares = (spare for peer in roster if working_replicas(peer) == most for spare in peer.replicas)
    chosen = min(spares, key=lambda spare: spare.id)
    if chosen is node.view.myself and node.now_ms - orphan.orphaned_ms > ORPHAN_DELAY_MS:
        loss = max((replica.failure_cause for replica in orphan.replicas), default=0)
        roles.become_replica(node, orphan, "orphan", loss or orphan.claim_cause)
