"""Replication, as the replica sees it.

A replica dials its master, says how much of which history it has, and applies what it is sent.
It trusts its master completely: if the master comes back empty, the replica empties itself too.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from lab.node.replication import master
from lab.node.server import execution
from lab.node.store.keyspace import Keyspace
from lab.protocol.events import Kind
from lab.protocol.host import Channel, Closed, Connected
from lab.protocol.messages import Address
from lab.protocol.stream import Ack, Chunk, Continue, FullSync, SyncRequest

if TYPE_CHECKING:
    from lab.node.node import Node


@dataclass(slots=True)
class Upstream:
    """The link to this node's master."""

    address: Address
    cause: int
    socket: int = 0
    in_sync: bool = False
    heard_ms: int = 0


def start(node: Node, master: Address, cause: int) -> None:
    if old := node.replication.upstream:
        _hang_up(node, old)
    node.replication.upstream = Upstream(master, cause)
    _dial(node, node.replication.upstream)


def stop(node: Node) -> None:
    """Start a history of our own. The old id stays valid up to here, so siblings need no copy."""
    state = node.replication
    if state.upstream:
        _hang_up(node, state.upstream)
        state.upstream, state.down_since_ms, state.selected = None, 0, False
        state.fork_history(node.new_id())
        master.disconnect_replicas(node)


def has_synced(node: Node) -> bool:
    state = node.replication
    return bool(state.down_since_ms or (state.upstream and state.upstream.in_sync))


def data_age_ms(node: Node) -> int:
    """In whole seconds, and since 1970 for a replica that has not synced since it started."""
    state, upstream = node.replication, node.replication.upstream
    since_ms = upstream.heard_ms if upstream and upstream.in_sync else state.down_since_ms
    return (node.now_ms // 1000 - since_ms // 1000) * 1000


def each_second(node: Node) -> None:
    if (upstream := node.replication.upstream) is None:
        return
    silent_s = node.now_ms // 1000 - upstream.heard_ms // 1000
    if not upstream.socket:
        _dial(node, upstream)
    elif silent_s > node.settings.replication_timeout_s:
        _lose_link(node, upstream, "timeout")
    elif upstream.in_sync:
        node.host.send(upstream.socket, Ack(node.replication.offset))


def receive(node: Node, upstream: Upstream, payload: object) -> None:
    state = node.replication
    if isinstance(payload, Closed):
        _lose_link(node, upstream, "closed")
        return
    upstream.heard_ms = node.now_ms
    if isinstance(payload, Chunk):
        execution.apply_from_master(node, payload.commands)
        node.db.stamps.update(payload.stamps)
        master.feed(node, payload)
        if payload.wants_ack:
            node.host.send(upstream.socket, Ack(state.offset))
    elif isinstance(payload, Connected):
        request = SyncRequest(state.history_id, state.offset, node.settings.port, upstream.cause)
        node.host.send(upstream.socket, request)
    elif isinstance(payload, Continue):
        _continue(node, upstream, payload)
    elif isinstance(payload, FullSync):
        _replace_data(node, upstream, payload)


def _continue(node: Node, upstream: Upstream, answer: Continue) -> None:
    state = node.replication
    if answer.history_id != state.history_id:
        state.fork_history(answer.history_id)
        master.disconnect_replicas(node)
    node.record(
        Kind.PARTIAL_SYNC, upstream.address, "", [upstream.cause], missed_bytes=answer.missed_bytes
    )
    _mark_in_sync(node, upstream)


def _replace_data(node: Node, upstream: Upstream, sync: FullSync[Keyspace]) -> None:
    node.record(
        Kind.FULL_SYNC, upstream.address, "", [sync.cause], had=len(node.db), keys=len(sync.data)
    )
    node.db.load(sync.data)
    node.host.disk.snapshot = sync.data  # the copy is received into a file
    node.replication.restart_history(sync.history_id, sync.offset)
    master.disconnect_replicas(node)
    _mark_in_sync(node, upstream)


def _mark_in_sync(node: Node, upstream: Upstream) -> None:
    upstream.in_sync, node.replication.down_since_ms = True, 0
    node.host.send(upstream.socket, Ack(node.replication.offset))


def _dial(node: Node, upstream: Upstream) -> None:
    upstream.socket = node.host.connect(upstream.address, Channel.REPLICATION)
    upstream.heard_ms = node.now_ms


def _hang_up(node: Node, upstream: Upstream) -> None:
    if upstream.in_sync:
        node.replication.down_since_ms = node.now_ms
    node.host.close(upstream.socket)
    upstream.socket, upstream.in_sync = 0, False


def _lose_link(node: Node, upstream: Upstream, reason: str) -> None:
    """A link that was working is redialled at once, a failed attempt in the next second."""
    was_in_sync = upstream.in_sync
    _hang_up(node, upstream)
    if was_in_sync:
        upstream.cause = node.record(Kind.REPLICATION_LOST, upstream.address, reason)
        _dial(node, upstream)
