"""Replica migration: a spare replica moves to a master that has lost its own.

It has nothing to do with the migration of slots. A master with no working replica is one failure
away from an outage, and a second replica of another master is doing less good than it could there.
So a few spares can cover a whole cluster, whichever shard needs them next.

No message is exchanged. Every replica works out from its own view who should go: the one with the
smallest id among those of the best-covered masters. Only that one goes. While views differ, two may
go at once. That is rare, and can leave their old master with none.

Redis: clusterHandleSlaveMigration.
"""

from __future__ import annotations

from dataclasses import field

from lab.node.cluster.health import Health
from lab.node.cluster.roles import Roles
from lab.node.cluster.support.chapter import Chapter
from lab.node.cluster.view import Peer
from lab.node.part import part

# Just after a failover the new master has no replicas, until its siblings hear of it and follow it.
# Waiting keeps a spare from moving there for nothing.
ORPHAN_DELAY_MS = 5000


def working_replicas(master: Peer) -> int:
    """Redis: clusterCountNonFailingSlaves."""
    return sum(not replica.flags.fail for replica in master.replicas)


def is_orphan(peer: Peer) -> bool:
    """A master with no working replica, that is meant to have one.

    It is meant to if it has had one, or got its first slot while other masters had replicas. So a
    cluster that was set up with none has no orphans.

    Redis: clusterHandleSlaveMigration.
    """
    bereft = peer.flags.migrate_to and not working_replicas(peer)
    return bereft and not peer.flags.replica and not peer.flags.fail


def can_spare_one(master: Peer, barrier: int) -> bool:
    """A master keeps at least cluster-migration-barrier of them, or the gap would only move.

    Redis: clusterHandleSlaveMigration.
    """
    healthy = sum(not replica.flags.failing for replica in master.replicas)
    return working_replicas(master) >= 2 and healthy > barrier


@part
class ReplicaMigration(Chapter):
    """A replica's watch for orphaned masters."""

    health: Health
    roles: Roles

    orphaned_ms: dict[Peer, int] = field(default_factory=dict)  # since when, as we first saw it

    def consider(self, my_master: Peer) -> None:
        """On each tick of a replica that has a sibling."""
        view, now_ms = self.view, self.clock.now_ms
        if not (self.settings.allow_replica_migration and self.health.ok):
            return
        if not any(is_orphan(owner) and not owner.flags.noaddr for owner in view.owners):
            return
        most = max(working_replicas(peer) for peer in view.roster if not peer.flags.fail)
        if my_master.flags.fail or working_replicas(my_master) < most:
            return
        if not can_spare_one(my_master, self.settings.migration_barrier):
            return

        # Timers are cleared only here, when there is an orphan, just as in Redis. So a master that
        # is orphaned a second time may still have its first timer, and get a replica at once.
        self.orphaned_ms = {
            peer: self.orphaned_ms.get(peer, now_ms) for peer in view.roster if is_orphan(peer)
        }
        orphan = next(peer for peer in self.orphaned_ms if peer.slots)
        donors = [peer for peer in view.roster if working_replicas(peer) == most]
        chosen = min((spare for donor in donors for spare in donor.replicas), key=lambda p: p.id)
        if chosen is view.myself and now_ms - self.orphaned_ms[orphan] > ORPHAN_DELAY_MS:
            loss = max((replica.failure_cause for replica in orphan.replicas), default=0)
            self.roles.become_replica(orphan, "orphan", loss or orphan.claim_cause)
