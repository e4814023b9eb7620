"""Links to other nodes, and sending on them.

Every pair of nodes has two connections. Each node dials the other, pings on the link that it
dialled, and answers on the link that it accepted.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from lab.node.cluster.view import Peer
from lab.protocol.host import Channel
from lab.protocol.messages import HANDSHAKE, MASTER, Address, Body, Contact, Message, MessageType

if TYPE_CHECKING:
    from lab.node.node import Node


@dataclass(slots=True)
class Bus:
    contact: Contact  # how this node asks to be reached
    links: dict[int, Peer | None] = field(default_factory=dict)  # None until the caller is known
    watched: dict[Peer, None] = field(default_factory=dict)  # peers whose ping is due, or is out
    watched_until_ms: int = 0
    troubled: bool = True  # some peer may lack a link, be in handshake, or be suspected
    suspected: int = 0  # peers in PFAIL at the last cron
    sent: list[int] = field(default_factory=lambda: [0] * len(MessageType))
    received: list[int] = field(default_factory=lambda: [0] * len(MessageType))


def dial(node: Node, peer: Peer) -> None:
    address = Address(peer.contact.ip, peer.contact.bus_port)
    peer.link = node.host.connect(address, Channel.BUS)
    peer.link_created_ms = node.now_ms
    node.bus.links[peer.link] = peer


def hang_up(node: Node, socket: int) -> None:
    """Close a link, if there is one. Cron redials an outbound link on its next run."""
    if socket not in node.bus.links:
        return
    node.host.close(socket)
    if peer := node.bus.links.pop(socket):
        if peer.link == socket:
            peer.link = 0
            node.bus.troubled = True
        else:
            peer.inbound_link = 0


def send(node: Node, socket: int, message: Message) -> None:
    """Without a link the message is simply lost."""
    if socket:
        node.bus.sent[message.type] += 1
        node.host.send(socket, message)


def broadcast(node: Node, message: Message) -> None:
    for peer in node.view.roster:
        if not peer.flags & HANDSHAKE:
            send(node, peer.link, message)


def compose(
    node: Node, type_: MessageType, body: Body = None, cause: int = 0, force_ack: bool = False
) -> Message:
    """A replica speaks for its master's slots and epoch, but for its own offset."""
    myself = node.view.myself
    master = myself.master or myself
    paused = node.manual is not None and bool(myself.flags & MASTER)
    return Message(
        type_,
        myself.id,
        node.bus.contact,
        myself.flags,
        "" if master is myself else master.id,
        node.view.current_epoch,
        master.config_epoch,
        master.slots,
        node.replication.offset,
        node.health.ok,
        paused,
        force_ack,
        body,
        cause or myself.claim_cause,
    )
