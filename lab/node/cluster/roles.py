"""This node changing its own role: to replica, to master, or back to a blank node."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lab.node.cluster import gossip, health, membership
from lab.node.cluster.view import Peer
from lab.node.replication import replica
from lab.protocol.events import Kind

if TYPE_CHECKING:
    from lab.node.node import Node


def become_replica(node: Node, master: Peer, reason: str, cause: int = 0) -> None:
    view, myself = node.view, node.view.myself
    myself.claim_cause = node.record(
        Kind.FOLLOWING, master, reason, [cause], was_master=myself.is_master
    )
    if myself.is_master:
        view.note_replica(myself)
        view.close_slots()
    myself.follow(master)
    myself.join_shard(master.labels.shard_id)
    replica.start(node, master.address, myself.claim_cause)
    node.manual = None
    node.view_changed()


def replace_master(node: Node, master: Peer, promotion: int) -> None:
    """Take over the master's slots, with whatever data has arrived, and tell everyone at once."""
    view = node.view
    view.note_master(view.myself)
    view.myself.claim_cause = promotion
    replica.stop(node)
    view.assign(master.slots, view.myself)
    health.check(node)
    gossip.announce(node, view.roster)
    node.manual = None
    node.view_changed(health=False)


def reset(node: Node, hard: bool) -> None:
    """Forget the cluster. A hard reset also gives up this node's identity and epochs."""
    view, myself = node.view, node.view.myself
    myself.claim_cause = node.health.vacancy_cause = node.record(
        Kind.RESET, reason="hard" if hard else "soft", was_master=myself.is_master
    )
    if myself.is_replica:
        view.note_master(myself)
        replica.stop(node)
        node.db.clear()
    node.manual = None
    view.close_slots()
    view.unassign(view.assigned)
    for peer in [peer for peer in view.roster if peer is not myself]:
        membership.remove(node, peer)
    view.banned_until_s.clear()
    if hard:
        view.current_epoch = view.last_vote_epoch = myself.config_epoch = 0
        view.rename(myself, node.new_id())
        myself.join_shard(node.new_id())
        node.host.register(myself.id)
    node.view_changed()
