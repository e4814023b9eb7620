"""How nodes come to know, find and forget one another.

A stranger gets in only by MEET, or by being mentioned in the gossip of a node already trusted.
FORGET bans an id for a minute, so that gossip cannot bring it straight back.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from lab.node.cluster import links
from lab.node.cluster.view import Peer
from lab.node.replication import replica
from lab.protocol.events import Kind
from lab.protocol.messages import (
    BUS_PORT_OFFSET,
    HANDSHAKE,
    MASTER,
    MEET,
    NOADDR,
    NOFAILOVER,
    REPLICA,
    Contact,
    Extensions,
    Message,
)

if TYPE_CHECKING:
    from lab.node.node import Node

BAN_S = 60
MIN_HANDSHAKE_TIMEOUT_MS = 1000


def announce_myself(node: Node) -> None:
    """Bring this node's description of itself in line with its settings."""
    settings, myself = node.settings, node.view.myself
    ip = settings.announce_ip or ("" if node.bus.contact.ip else myself.contact.ip)
    node.bus.contact = Contact(
        settings.announce_ip,
        settings.announce_port or settings.port,
        settings.announce_bus_port or settings.bus_port or settings.port + BUS_PORT_OFFSET,
    )
    myself.contact = node.bus.contact._replace(ip=ip)
    myself.labels = myself.labels._replace(
        hostname=settings.announce_hostname, human_name=settings.announce_human_name
    )
    myself.flags = myself.flags & ~NOFAILOVER | (NOFAILOVER if settings.no_failover else 0)


def meet(node: Node, contact: Contact) -> None:
    if not any(peer.flags & HANDSHAKE and peer.contact == contact for peer in node.view.roster):
        start_handshake(node, contact, MEET, cause=0)


def start_handshake(node: Node, contact: Contact, flags: int, cause: int) -> None:
    """The entry has a made-up id until the other side answers with its real one."""
    peer = _add(node, node.new_id(), HANDSHAKE | flags, contact)
    peer.claim_cause = node.record(Kind.MEETING, peer, "asked" if flags else "greeted", [cause])


def finish_handshake(node: Node, peer: Peer, pong: Message) -> None:
    node.view.rename(peer, pong.sender)
    peer.flags = peer.flags & ~HANDSHAKE | pong.flags & (MASTER | REPLICA)
    node.record(Kind.MET, peer, causes=[peer.claim_cause])
    node.view_changed(health=False)


def expire_handshake(node: Node, peer: Peer) -> bool:
    timeout_ms = max(node.settings.node_timeout_ms, MIN_HANDSHAKE_TIMEOUT_MS)
    if node.now_ms - peer.created_ms <= timeout_ms:
        return False
    node.record(Kind.HANDSHAKE_EXPIRED, peer, causes=[peer.claim_cause], timeout_ms=timeout_ms)
    remove(node, peer)
    return True


def discover(node: Node, teller: Peer, node_id: str, flags: int, contact: Contact) -> None:
    if not flags & NOADDR and not is_banned(node, node_id):
        peer = _add(node, node_id, flags, contact)
        node.record(Kind.DISCOVERED, peer, teller=node.label(teller))


def change_address(node: Node, peer: Peer, contact: Contact, reason: str) -> None:
    links.hang_up(node, peer.link)
    peer.contact = contact
    peer.flags &= ~NOADDR
    node.bus.troubled = True
    cause = node.record(Kind.ADDRESS_CHANGED, peer, reason, address=str(peer.address))
    if reason == "direct":
        node.view_changed()
        if peer is node.view.myself.master:
            replica.start(node, peer.address, cause)


def lose_address(node: Node, peer: Peer) -> None:
    """Another node answered at this peer's address. It is never dialled, so never suspected."""
    node.record(Kind.ADDRESS_LOST, peer, address=str(peer.address))
    peer.flags |= NOADDR
    peer.contact = Contact("", 0, 0)
    links.hang_up(node, peer.link)
    node.view_changed(health=False)


def forget(node: Node, peer: Peer, ban_s: int = BAN_S, teller: Peer | None = None) -> None:
    node.view.banned_until_s[peer.id] = node.now_ms // 1000 + ban_s
    if teller:
        cause = node.record(Kind.FORGOTTEN, peer, "told", ban_s=ban_s, teller=node.label(teller))
    else:
        cause = node.record(Kind.FORGOTTEN, peer, "command", ban_s=ban_s)
    if peer.slots:
        node.health.vacancy_cause = cause
    remove(node, peer)
    node.view_changed()


def remove(node: Node, peer: Peer) -> None:
    links.hang_up(node, peer.link)
    links.hang_up(node, peer.inbound_link)
    node.bus.watched.pop(peer, None)
    node.view.remove(peer)


def bans(node: Node) -> dict[str, int]:
    """The ids that are banned, with the seconds left."""
    view, now_s = node.view, node.now_ms // 1000
    view.banned_until_s = {id_: end for id_, end in view.banned_until_s.items() if end >= now_s}
    return {id_: end - now_s for id_, end in view.banned_until_s.items()}


def is_banned(node: Node, node_id: str) -> bool:
    return node_id in bans(node)


def merge_extensions(node: Node, sender: Peer, extensions: Extensions) -> None:
    myself = node.view.myself
    for node_id, ban_s in extensions.forgotten:
        peer = node.view.peers.get(node_id)
        if peer and peer not in (myself, myself.master):
            forget(node, peer, ban_s, teller=sender)
    # A replica is in its master's shard, whatever it says itself.
    shard_id = (sender.master or sender).labels.shard_id
    if not sender.master:
        shard_id = extensions.shard_id or shard_id
    labels = extensions._replace(forgotten=(), shard_id=shard_id)
    if labels != sender.labels:
        sender.labels = labels
        for follower in sender.replicas:
            follower.join_shard(shard_id)
        node.view_changed(health=False)


def _add(node: Node, node_id: str, flags: int, contact: Contact) -> Peer:
    peer = Peer(node_id, flags, contact, Extensions(node.new_id()), created_ms=node.now_ms)
    node.view.add(peer)
    node.bus.watched[peer] = None
    node.bus.troubled = True
    return peer
