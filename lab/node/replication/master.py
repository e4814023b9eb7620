"""Replication, as the master sees it.

The master answers its client first and tells its replicas afterwards, so an acknowledged write can
still be lost. The offset counts the bytes of that stream. A returning replica gets just what it
missed if it shares the master's history and the backlog still holds the gap. Otherwise it gets a
copy of everything, which replaces whatever it had.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from lab.protocol.events import Kind, Verdict, no, yes
from lab.protocol.messages import Address
from lab.protocol.replies import Argv
from lab.protocol.resp import command_size
from lab.protocol.stream import Ack, Chunk, Continue, FullSync, KeepAlive, Stamps, SyncRequest

if TYPE_CHECKING:
    from lab.node.node import Node
    from lab.node.replication.replica import Upstream

PING = Chunk((), command_size([b"ping"]))
ACK_REQUEST = Chunk((), command_size([b"REPLCONF", b"GETACK", b"*"]), wants_ack=True)
SELECT_BYTES = command_size([b"SELECT", b"0"])
MULTI_EXEC_BYTES = command_size([b"MULTI"]) + command_size([b"EXEC"])


@dataclass(slots=True)
class Downstream:
    """A connected replica."""

    address: Address
    heard_ms: int
    online: bool = False  # false while it waits for its full sync
    acked_offset: int = 0
    cause: int = 0


@dataclass(slots=True)
class Replication:
    history_id: str
    offset: int = 0
    previous_id: str = ""  # the history that this node followed before it was promoted
    previous_until: int = -1
    backlog: deque[Chunk] | None = None  # None until the node first has, or is, a replica
    backlog_bytes: int = 0
    selected: bool = False  # whether the stream has had its opening SELECT
    replicas: dict[int, Downstream] = field(default_factory=dict)
    checked_ms: int = 0
    upstream: Upstream | None = None
    down_since_ms: int = 0
    full_syncs: int = 0
    partial_syncs: int = 0

    def fork_history(self, new_id: str) -> None:
        self.previous_id, self.previous_until = self.history_id, self.offset
        self.history_id = new_id

    def restart_history(self, history_id: str, offset: int) -> None:
        self.history_id, self.offset = history_id, offset
        self.previous_id, self.previous_until = "", -1
        self.backlog, self.backlog_bytes = deque(), 0


def propagate(node: Node, commands: Sequence[Argv], stamps: Stamps = ()) -> None:
    state = node.replication
    if state.backlog is None or state.upstream:
        return
    size_bytes = sum(map(command_size, commands))
    if len(commands) > 1:
        size_bytes += MULTI_EXEC_BYTES
    if not state.selected:
        state.selected = True
        size_bytes += SELECT_BYTES
    feed(node, Chunk(commands, size_bytes, stamps=stamps))


def feed(node: Node, chunk: Chunk) -> None:
    """Add to the stream. A replica does this too, so that it has a backlog if it is promoted."""
    state = node.replication
    if (backlog := state.backlog) is None:
        return
    state.offset += chunk.size_bytes
    backlog.append(chunk)
    state.backlog_bytes += chunk.size_bytes
    while state.backlog_bytes > node.settings.backlog_bytes:
        state.backlog_bytes -= backlog.popleft().size_bytes
    for socket, replica in state.replicas.items():
        if replica.online:
            node.host.send(socket, chunk)


def can_continue(state: Replication, request: SyncRequest) -> Verdict:
    inherited = request.history_id == state.previous_id
    if request.history_id != state.history_id and not inherited:
        return no("other_history")
    if inherited and request.offset > state.previous_until:
        return no("diverged", extra_bytes=request.offset - state.previous_until)
    missed_bytes = state.offset - request.offset
    if state.backlog is None or not 0 <= missed_bytes <= state.backlog_bytes:
        return no("backlog_too_short", missed_bytes=missed_bytes, backlog_bytes=state.backlog_bytes)
    return yes("in_backlog")


def on_sync_request(node: Node, socket: int, request: SyncRequest) -> None:
    state = node.replication
    if state.upstream and not state.upstream.in_sync:
        node.host.close(socket)  # a replica with no link has nothing to offer
        return
    replica = Downstream(Address(node.host.remote_ip(socket), request.port), node.now_ms)
    state.replicas[socket] = replica
    if verdict := can_continue(state, request):
        _continue(node, socket, state.offset - request.offset)
        return
    replica.cause = node.record(
        Kind.FULL_SYNC_NEEDED, replica.address, verdict.reason, [request.cause], **verdict.facts
    )
    if state.backlog is None:
        state.restart_history(node.new_id(), state.offset)
    if not (node.settings.diskless_sync and node.settings.diskless_sync_delay_s):
        _send_everything(node)


def _continue(node: Node, socket: int, missed_bytes: int) -> None:
    state = node.replication
    state.replicas[socket].online = True
    state.partial_syncs += 1
    node.host.send(socket, Continue(state.history_id, missed_bytes))
    to_skip = state.backlog_bytes - missed_bytes
    for chunk in state.backlog or ():
        to_skip -= chunk.size_bytes
        if to_skip < 0:
            node.host.send(socket, chunk)


def _send_everything(node: Node) -> None:
    state, data = node.replication, node.db.snapshot()
    state.selected = False
    for socket, replica in state.replicas.items():
        if not replica.online:
            replica.online, replica.heard_ms = True, node.now_ms
            state.full_syncs += 1
            node.host.send(socket, FullSync(state.history_id, state.offset, data, replica.cause))


def on_ack(node: Node, socket: int, ack: Ack) -> None:
    if replica := node.replication.replicas.get(socket):
        replica.acked_offset, replica.heard_ms = ack.offset, node.now_ms


def disconnect_replicas(node: Node) -> None:
    for socket in node.replication.replicas:
        node.host.close(socket)
    node.replication.replicas.clear()


def lag_s(replica: Downstream, now_ms: int) -> int:
    return now_ms // 1000 - replica.heard_ms // 1000


def good_replicas(node: Node) -> int:
    """Those that min-replicas-to-write counts. Redis looks at their lag once a second."""
    state, limit_s = node.replication, node.settings.min_replicas_lag_s
    return sum(r.online and lag_s(r, state.checked_ms) <= limit_s for r in state.replicas.values())


def has_enough_replicas(node: Node) -> bool:
    settings = node.settings
    if node.replication.upstream or not (settings.min_replicas and settings.min_replicas_lag_s):
        return True
    return good_replicas(node) >= settings.min_replicas


def refuses_stale_reads(node: Node) -> bool:
    upstream = node.replication.upstream
    return upstream is not None and not (upstream.in_sync or node.settings.serve_stale_data)


def each_second(node: Node) -> None:
    state, settings = node.replication, node.settings
    state.checked_ms = node.now_ms
    if not state.replicas:
        return
    ping_due = node.ticks // 10 % settings.replica_ping_period_s == 0
    if ping_due and not state.upstream and not node.writes_paused:
        feed(node, PING)
    for socket, replica in list(state.replicas.items()):
        silent_s = lag_s(replica, node.now_ms)
        if replica.online:
            if silent_s > settings.replication_timeout_s:
                del state.replicas[socket]
                node.host.close(socket)
        elif silent_s >= settings.diskless_sync_delay_s:  # the wait lets others share the copy
            _send_everything(node)
        else:
            node.host.send(socket, KeepAlive())
