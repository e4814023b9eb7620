"""What a node does by the clock, ten times a second."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lab.node.cluster import (
    election,
    failure,
    gossip,
    links,
    manual_failover,
    membership,
    replica_migration,
)
from lab.node.cluster.view import Peer
from lab.node.replication import master as feeding
from lab.node.replication import replica
from lab.node.server import execution
from lab.protocol.messages import FAIL, HANDSHAKE, MYSELF, NOADDR, PFAIL, UNREACHABLE

if TYPE_CHECKING:
    from lab.node.node import Node

PERIOD_MS = 100
TICKS_PER_SECOND = 1000 // PERIOD_MS
NEEDS_CARE = PFAIL | HANDSHAKE


def tick(node: Node) -> None:
    whole_second = node.ticks % TICKS_PER_SECOND == 0
    node.ticks += 1
    if node.db.deadlines:
        execution.expire_keys(node)
    if whole_second:
        replica.each_second(node)
        feeding.each_second(node)
    if not node.settings.cluster_enabled:
        return

    if node.now_ms >= node.bus.watched_until_ms:
        choose_peers_to_watch(node)
    if node.bus.troubled:
        _redial(node)
    if node.ticks % TICKS_PER_SECOND == 0:
        gossip.ping_at_random(node)
    if node.bus.watched:
        _check_peers(node)
    if node.manual:
        manual_failover.tick(node, node.manual)
    if master := node.view.myself.master:
        _serve_as_replica(node, master)
    if not node.health.ok:
        node.health.stale = True


def ping_interval_ms(node: Node) -> int:
    return node.settings.ping_interval_ms or node.settings.node_timeout_ms // 2


def choose_peers_to_watch(node: Node) -> None:
    """Redis looks at every peer on every tick. Those left out here need nothing this second."""
    links, myself = node.bus, node.view.myself
    links.watched_until_ms = node.now_ms + 1000
    due_if_older_ms = links.watched_until_ms - ping_interval_ms(node)
    links.watched = {
        peer: None
        for peer in node.view.roster
        if (peer.pong_ms < due_if_older_ms or peer.ping_sent_ms) and peer is not myself
    }


def _redial(node: Node) -> None:
    """Keep a link to every peer, and count the suspects while we are at it."""
    bus = node.bus
    bus.troubled, bus.suspected = False, 0
    for peer in node.view.roster[:]:
        if (peer.link and not peer.flags & NEEDS_CARE) or peer.flags & (MYSELF | NOADDR):
            continue
        if peer.flags & HANDSHAKE and membership.expire_handshake(node, peer):
            continue
        bus.troubled = True
        bus.suspected += bool(peer.flags & PFAIL)
        if not peer.link:
            links.dial(node, peer)


def _check_peers(node: Node) -> None:
    due_if_older_ms = node.now_ms - ping_interval_ms(node)
    for peer in node.bus.watched:
        if peer.ping_sent_ms:
            if not peer.flags & UNREACHABLE:
                _check_unanswered(node, peer)
        elif peer.pong_ms < due_if_older_ms and peer.link and not peer.flags & UNREACHABLE:
            gossip.ping(node, peer)


def _check_unanswered(node: Node, peer: Peer) -> None:
    """Half way to the timeout, try a fresh connection in case only the old one is broken."""
    timeout_ms = node.settings.node_timeout_ms
    quiet_ms = node.now_ms - max(peer.ping_sent_ms, peer.heard_ms)
    if quiet_ms > timeout_ms // 2 and node.now_ms - peer.link_created_ms > timeout_ms:
        links.hang_up(node, peer.link)
    failure.check_silence(node, peer)


def _serve_as_replica(node: Node, master: Peer) -> None:
    if node.replication.upstream is None and not master.flags & NOADDR:
        replica.start(node, master.address, cause=0)  # after a restart
    if master.flags & FAIL or node.manual or node.election.obstacle is not None:
        election.advance(node)
    if len(master.replicas) > 1 and node.view.myself.master is master:
        replica_migration.consider(node, master)
