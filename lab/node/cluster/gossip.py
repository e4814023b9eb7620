"""Gossip: what a node says about others in each PING and PONG, and what it makes of theirs.

A packet describes a tenth of the cluster, at least three nodes, drawn at random. Every node that
the sender suspects is added to that, so suspicion spreads faster than other news. Gossip carries
no slots and no epochs: those come only from their owner.
"""

from __future__ import annotations

from collections.abc import Iterable
from math import floor
from typing import TYPE_CHECKING

from lab.node.cluster import failure, links, membership
from lab.node.cluster.view import Peer
from lab.protocol.messages import (
    FAILING,
    HANDSHAKE,
    MASTER,
    MYSELF,
    NOADDR,
    PFAIL,
    UNREACHABLE,
    Extensions,
    Gossip,
    GossipEntry,
    MessageType,
)

if TYPE_CHECKING:
    from lab.node.node import Node

PING, MEET = MessageType.PING, MessageType.MEET  # looking up an enum member is slow

MIN_ENTRIES = 3
DRAWS_PER_ENTRY = 3
RANDOM_PING_DRAWS = 5
CLOCK_SKEW_MS = 500
NEVER_DRAWN = MYSELF | PFAIL


def ping(node: Node, peer: Peer) -> None:
    peer.ping_sent_ms = node.now_ms
    node.bus.watched[peer] = None
    send(node, peer.link, PING)


def ping_at_random(node: Node) -> None:
    """Once a second: of five nodes drawn, ping the one that has been silent longest."""
    roster, random = node.view.roster, node.rng.random
    stalest = None
    for _ in range(RANDOM_PING_DRAWS):
        peer = roster[floor(random() * len(roster))]
        idle = peer.link and not peer.ping_sent_ms and not peer.flags & HANDSHAKE
        if idle and (stalest is None or peer.pong_ms < stalest.pong_ms):
            stalest = peer
    if stalest:
        ping(node, stalest)


def announce(node: Node, peers: Iterable[Peer]) -> None:
    """An unasked PONG, so that news in this node's header need not wait for the next ping."""
    for peer in peers:
        if peer.link and not peer.flags & HANDSHAKE:
            send(node, peer.link, MessageType.PONG)


def send(node: Node, socket: int, type_: MessageType) -> None:
    extensions = node.view.myself.labels
    if node.view.banned_until_s:
        extensions = extensions._replace(forgotten=tuple(membership.bans(node).items()))
    if type_ is MEET:
        extensions = Extensions()  # a stranger may be too old to understand them
    entries = [
        (peer.id, peer.flags, peer.ping_sent_ms // 1000, peer.pong_ms // 1000, peer.contact)
        for peer in _choose_subjects(node)
    ]
    links.send(node, socket, links.compose(node, type_, Gossip(entries, extensions)))


def _choose_subjects(node: Node) -> dict[Peer, None]:
    roster, random = node.view.roster, node.rng.random
    known = len(roster)
    untried = known - 2  # neither the sender nor, as Redis reckons, the recipient
    wanted = known // 10 if known >= 10 * MIN_ENTRIES else min(MIN_ENTRIES, untried)
    chosen: dict[Peer, None] = {}
    for _ in range(wanted * DRAWS_PER_ENTRY):
        peer = roster[floor(random() * known)]
        if peer.flags & NEVER_DRAWN or peer in chosen:
            continue
        if not peer.flags & UNREACHABLE and (peer.link or peer.slots):
            chosen[peer] = None
        untried -= 1
        if not untried or len(chosen) == wanted:
            break
    if node.bus.suspected:
        suspects = [peer for peer in roster if peer.flags & (PFAIL | UNREACHABLE) == PFAIL]
        chosen.update(dict.fromkeys(suspects[: node.bus.suspected]))
    return chosen


def merge(node: Node, sender: Peer, entries: Iterable[GossipEntry]) -> None:
    peers, myself = node.view.peers, node.view.myself
    from_master = sender.flags & MASTER
    latest_ms = node.now_ms + CLOCK_SKEW_MS
    for node_id, flags, _, pong_s, contact in entries:
        peer = peers.get(node_id)
        if peer is None:
            membership.discover(node, sender, node_id, flags, contact)
        elif flags & FAILING:
            if from_master and peer is not myself:
                failure.add_report(node, peer, sender)
        else:
            if from_master and sender in peer.reports:
                failure.withdraw_report(node, peer, sender)
            # Someone else's recent pong spares us a ping, unless we have doubts of our own.
            if (
                peer.pong_ms < pong_s * 1000 <= latest_ms
                and not peer.ping_sent_ms
                and not (peer.reports and failure.live_reports(node, peer))
            ):
                peer.pong_ms = pong_s * 1000
            # Dead to us but alive to the sender: perhaps we are dialling an old address.
            if peer.flags & FAILING and not flags & NOADDR and contact != peer.contact:
                membership.change_address(node, peer, contact, "gossip")
