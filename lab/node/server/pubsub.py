"""Who listens to which channel, and how a message reaches them.

A node knows only its own subscribers. So PUBLISH goes over the bus to every other node, whether or
not anyone listens there. A shard channel has a slot, as a key does, and SPUBLISH goes only to the
nodes of that slot's shard. Nothing is kept: a node that is not linked just then misses the message.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING

from lab.node.cluster import links
from lab.node.store.patterns import matches
from lab.protocol.host import Answer
from lab.protocol.messages import MessageType, Publication
from lab.protocol.replies import Push
from lab.protocol.slots import key_slot

if TYPE_CHECKING:
    from lab.node.cluster.view import Peer
    from lab.node.node import Node
    from lab.node.server.client import Client


class Scope(Enum):
    """The value is the letter that starts its commands and messages, as in PSUBSCRIBE."""

    CHANNEL = b""
    PATTERN = b"p"
    SHARD = b"s"


@dataclass(slots=True)
class Audience:
    slot_owner: Peer | None  # of a shard channel, when its first listener came
    clients: dict[Client, None] = field(default_factory=dict)


def subscribe(node: Node, client: Client, scope: Scope, name: bytes) -> Push:
    owner = node.view.owner_of(key_slot(name)) if scope is Scope.SHARD else None
    node.audiences[scope].setdefault(name, Audience(owner)).clients[client] = None
    client.subscriptions.setdefault(scope, {})[name] = None
    return Push([scope.value + b"subscribe", name, _count(client, scope)])


def unsubscribe(node: Node, client: Client, scope: Scope, name: bytes | None) -> Push:
    if name is not None and name in client.subscriptions.get(scope, ()):
        del client.subscriptions[scope][name]
        if not client.subscriptions[scope]:
            del client.subscriptions[scope]
        audiences = node.audiences[scope]
        del audiences[name].clients[client]
        if not audiences[name].clients:
            del audiences[name]
    return Push([scope.value + b"unsubscribe", name, _count(client, scope)])


def unsubscribe_from_all(node: Node, client: Client) -> None:
    for scope, names in list(client.subscriptions.items()):
        for name in list(names):
            unsubscribe(node, client, scope, name)


def publish(node: Node, publisher: Client, publication: Publication, *, sharded: bool) -> int:
    """Gives the number of deliveries on this node. Nobody counts those on the others."""
    if sharded:
        message = links.compose(node, MessageType.PUBLISHSHARD, publication)
        myself = node.view.myself
        for peer in node.view.roster:
            if peer.labels.shard_id == myself.labels.shard_id:
                links.send(node, peer.link, message)
    else:
        links.broadcast(node, links.compose(node, MessageType.PUBLISH, publication))
    return deliver(node, publication, sharded=sharded, publisher=publisher)


def deliver(
    node: Node, publication: Publication, *, sharded: bool, publisher: Client | None = None
) -> int:
    count = 0
    for audience, push in _audiences_of(node, publication, sharded):
        answer = Answer(push, pushed=True)
        count += len(audience.clients)
        for client in audience.clients:
            if client is publisher:  # it hears its own message after the reply
                node.host.call_later(0, node.host.send, client.socket, answer)
            else:
                node.host.send(client.socket, answer)
    return count


def drop_moved_channels(node: Node) -> None:
    """When a slot changes hands, even in a failover, its listeners must subscribe afresh."""
    for name, audience in list(node.audiences[Scope.SHARD].items()):
        if node.view.owner_of(key_slot(name)) is not audience.slot_owner:
            for client in list(audience.clients):
                notice = unsubscribe(node, client, Scope.SHARD, name)
                node.host.send(client.socket, Answer(notice, pushed=True))


def _audiences_of(
    node: Node, publication: Publication, sharded: bool
) -> Iterator[tuple[Audience, Push]]:
    channel, message = publication.channel, publication.message
    scope = Scope.SHARD if sharded else Scope.CHANNEL
    if audience := node.audiences[scope].get(channel):
        yield audience, Push([scope.value + b"message", channel, message])
    if not sharded:
        for pattern, audience in node.audiences[Scope.PATTERN].items():
            if matches(pattern, channel):
                yield audience, Push([b"pmessage", pattern, channel, message])


def _count(client: Client, scope: Scope) -> int:
    """Shard channels are counted apart from the rest."""
    counted = [scope] if scope is Scope.SHARD else [Scope.CHANNEL, Scope.PATTERN]
    return sum(len(client.subscriptions.get(each, ())) for each in counted)
