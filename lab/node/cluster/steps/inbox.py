"""A bus message arrives. The order of the steps here is part of the protocol."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lab.node.cluster import (
    claims,
    election,
    epochs,
    failure,
    gossip,
    links,
    manual_failover,
    membership,
)
from lab.node.cluster.view import Peer
from lab.node.server import pubsub
from lab.protocol.messages import (
    FAILING,
    HANDSHAKE,
    MASTER,
    MEET,
    NOFAILOVER,
    Claim,
    Contact,
    Failure,
    Gossip,
    Message,
    MessageType,
    Publication,
)

if TYPE_CHECKING:
    from lab.node.node import Node

PING, PONG = MessageType.PING, MessageType.PONG  # looking up an enum member is slow


def on_link_up(node: Node, peer: Peer) -> None:
    """Greet at once. An unanswered ping keeps its time, or redialling would hide a failure."""
    if peer.flags & MEET:
        peer.flags &= ~MEET
        gossip.send(node, peer.link, MessageType.MEET)
    else:
        unanswered_since_ms = peer.ping_sent_ms
        gossip.ping(node, peer)
        peer.ping_sent_ms = unanswered_since_ms or peer.ping_sent_ms


def on_message(node: Node, socket: int, message: Message) -> None:
    node.bus.received[message.type] += 1
    sender = node.bus.links[socket]
    if sender is None or sender.flags & HANDSHAKE:
        sender = _identify(node, socket, message)
    if sender:
        _read_header(node, sender, message)

    body = message.body
    if isinstance(body, Gossip):
        _on_heartbeat(node, socket, sender, message, body)
    elif sender is None:
        return  # only a heartbeat is taken from a stranger
    elif isinstance(body, Failure):
        failure.on_fail_message(node, sender, body, message.cause)
    elif isinstance(body, Claim):
        claims.on_update(node, body, message.cause)
    elif isinstance(body, Publication):
        pubsub.deliver(node, body, sharded=message.type is MessageType.PUBLISHSHARD)
    elif message.type is MessageType.FAILOVER_AUTH_REQUEST:
        election.on_vote_request(node, sender, message)
    elif message.type is MessageType.FAILOVER_AUTH_ACK:
        election.on_vote(node, sender, message)
    elif message.type is MessageType.MFSTART:
        manual_failover.on_start_request(node, sender, socket, message.cause)


def _identify(node: Node, socket: int, message: Message) -> Peer | None:
    sender = node.view.peers.get(message.sender)
    if sender and node.bus.links[socket] is None:
        links.hang_up(node, sender.inbound_link)
        sender.inbound_link, sender.inbound_created_ms = socket, node.now_ms
        node.bus.links[socket] = sender
    return sender


def _read_header(node: Node, sender: Peer, message: Message) -> None:
    view = node.view
    sender.heard_ms = node.now_ms
    sender.offset = message.offset
    if message.current_epoch > view.current_epoch or message.config_epoch > sender.config_epoch:
        view.current_epoch = max(view.current_epoch, message.current_epoch)
        sender.config_epoch = max(sender.config_epoch, message.config_epoch)
        node.view_changed(health=False)
    if message.paused and sender is view.myself.master:
        manual_failover.on_master_paused(node, message.offset)


def _on_heartbeat(
    node: Node, socket: int, sender: Peer | None, message: Message, body: Gossip
) -> None:
    linked = node.bus.links[socket]
    dialled = linked if linked and linked.link == socket else None
    if message.type is not PONG:
        _answer(node, socket, sender, message)
    if dialled:
        if dialled.id != message.sender and not _settle_identity(node, dialled, sender, message):
            return
        if message.type is PONG:
            dialled.pong_ms, dialled.ping_sent_ms = node.now_ms, 0
            if dialled.flags & FAILING:
                failure.on_pong_from_suspect(node, dialled)
    if sender is None or sender is node.view.myself:
        return

    if (sender.flags ^ message.flags) & NOFAILOVER:
        sender.flags ^= NOFAILOVER
    if message.type is PING and not dialled:
        _check_address(node, sender, socket, message)
    _merge_role(node, sender, message)
    _merge_slots(node, sender, message)
    gossip.merge(node, sender, body.entries)
    if body.extensions != sender.labels:
        membership.merge_extensions(node, sender, body.extensions)


def _answer(node: Node, socket: int, sender: Peer | None, message: Message) -> None:
    """Everyone gets a PONG, but only MEET makes a stranger a member."""
    myself, is_meet = node.view.myself, message.type is not PING
    if (is_meet or not myself.contact.ip) and not node.settings.announce_ip:
        myself.contact = myself.contact._replace(ip=node.host.ip)
        node.view_changed(health=False)
    if is_meet and sender is None:
        membership.start_handshake(node, _contact_of(node, socket, message), 0, message.cause)
    gossip.send(node, socket, PONG)


def _settle_identity(node: Node, dialled: Peer, known: Peer | None, message: Message) -> bool:
    """The answer bears another id than the one we dialled. Whether to read on."""
    if not dialled.flags & HANDSHAKE:
        membership.lose_address(node, dialled)
        return False
    if known:
        _check_address(node, known, dialled.link, message)
        membership.remove(node, dialled)
        return False
    membership.finish_handshake(node, dialled, message)
    return True


def _contact_of(node: Node, socket: int, message: Message) -> Contact:
    ip, port, bus_port = message.contact
    return Contact(ip or node.host.remote_ip(socket), port, bus_port)


def _check_address(node: Node, sender: Peer, socket: int, message: Message) -> None:
    ip, port, bus_port = message.contact
    if (ip or node.host.remote_ip(socket), port, bus_port) != sender.contact:
        membership.change_address(node, sender, _contact_of(node, socket, message), "direct")


def _merge_role(node: Node, sender: Peer, message: Message) -> None:
    view = node.view
    if not message.master_id:
        if not sender.flags & MASTER:
            view.note_master(sender)
            node.view_changed()
        return
    master = view.peers.get(message.master_id)
    if sender.flags & MASTER:
        claims.on_demotion(node, sender, master, message.config_epoch, message.cause)
    if master and sender.master is not master:
        sender.follow(master)
        sender.join_shard(master.labels.shard_id)
        node.view_changed(health=False)


def _merge_slots(node: Node, sender: Peer, message: Message) -> None:
    myself, from_master = node.view.myself, sender.flags & MASTER
    owner = sender if from_master else sender.master
    if owner and owner.slots != message.slots:
        if from_master:
            claims.merge(node, sender, message.config_epoch, message.slots, message.cause)
        claims.correct_if_outdated(node, sender, message.config_epoch, message.slots)
    if from_master and myself.flags & MASTER and message.config_epoch == myself.config_epoch:
        epochs.resolve_collision(node, sender, message.cause)
