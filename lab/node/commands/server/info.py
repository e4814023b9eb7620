"""INFO and ROLE. They give the fields that the lab models, under Redis's names."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from lab.node.replication import master
from lab.node.replication.replica import Upstream
from lab.node.server.call import Call
from lab.node.server.command_table import command
from lab.protocol.replies import Reply, Verbatim, as_bytes, as_text

if TYPE_CHECKING:
    from lab.node.node import Node

REDIS_VERSION = "7.2.11"

Section = dict[str, object]


def _server(node: Node) -> Section:
    uptime_s = (node.now_ms - node.started_ms) // 1000
    return {
        "redis_version": REDIS_VERSION,
        "redis_mode": "cluster" if node.settings.cluster_enabled else "standalone",
        "arch_bits": 64,
        "run_id": node.run_id,
        "tcp_port": node.settings.port,
        "server_time_usec": node.now_ms * 1000,
        "uptime_in_seconds": uptime_s,
        "uptime_in_days": uptime_s // 86400,
        "hz": 10,
    }


def _clients(node: Node) -> Section:
    return {"connected_clients": len(node.clients), "blocked_clients": len(node.parked)}


def _persistence(node: Node) -> Section:
    return {"loading": 0, "aof_enabled": int(node.settings.appendonly)}


def _stats(node: Node) -> Section:
    return {
        "total_connections_received": node.connections_received,
        "total_commands_processed": node.commands_processed,
        "sync_full": node.replication.full_syncs,
        "sync_partial_ok": node.replication.partial_syncs,
    }


def _replication(node: Node) -> Section:
    state, settings = node.replication, node.settings
    section: Section = {"role": "slave" if state.upstream else "master"}
    if state.upstream:
        section |= _upstream(node, state.upstream)
    section["connected_slaves"] = len(state.replicas)
    if settings.min_replicas and settings.min_replicas_lag_s:
        section["min_slaves_good_slaves"] = master.good_replicas(node)
    for number, replica in enumerate(state.replicas.values()):
        lag_s = master.lag_s(replica, node.now_ms) if replica.online else 0
        section[f"slave{number}"] = (
            f"ip={replica.address.host},port={replica.address.port},"
            f"state={'online' if replica.online else 'wait_bgsave'},"
            f"offset={replica.acked_offset},lag={lag_s}"
        )
    has_backlog = state.backlog is not None
    return section | {
        "master_failover_state": "no-failover",
        "master_replid": state.history_id,
        "master_replid2": state.previous_id or "0" * 40,
        "master_repl_offset": state.offset,
        "second_repl_offset": state.previous_until + 1 if state.previous_id else -1,
        "repl_backlog_active": int(has_backlog),
        "repl_backlog_size": settings.backlog_bytes,
        "repl_backlog_first_byte_offset": state.offset - state.backlog_bytes + has_backlog,
        "repl_backlog_histlen": state.backlog_bytes,
    }


def _upstream(node: Node, upstream: Upstream) -> Section:
    state, now_s = node.replication, node.now_ms // 1000
    section: Section = {
        "master_host": upstream.address.host,
        "master_port": upstream.address.port,
        "master_link_status": "up" if upstream.in_sync else "down",
        "master_last_io_seconds_ago": now_s - upstream.heard_ms // 1000 if upstream.in_sync else -1,
        "master_sync_in_progress": 0,
        "slave_read_repl_offset": state.offset,
        "slave_repl_offset": state.offset,
    }
    if not upstream.in_sync:
        down_s = now_s - state.down_since_ms // 1000 if state.down_since_ms else -1
        section["master_link_down_since_seconds"] = down_s
    return section | {"slave_priority": 100, "slave_read_only": 1, "replica_announced": 1}


def _cluster(node: Node) -> Section:
    return {"cluster_enabled": int(node.settings.cluster_enabled)}


def _keyspace(node: Node) -> Section:
    ttls_ms = [max(deadline_ms - node.now_ms, 0) for deadline_ms in node.db.deadlines.values()]
    average_ms = sum(ttls_ms) // (len(ttls_ms) or 1)
    summary = f"keys={len(node.db)},expires={len(ttls_ms)},avg_ttl={average_ms}"
    return {"db0": summary} if len(node.db) else {}


SECTIONS: dict[str, Callable[[Node], Section]] = {
    "server": _server,
    "clients": _clients,
    "persistence": _persistence,
    "stats": _stats,
    "replication": _replication,
    "cluster": _cluster,
    "keyspace": _keyspace,
}


@command("INFO [section ...]", "Show this node's state.", arity=-1, flags="loading stale")
def info(call: Call, *words: bytes) -> Reply:
    wanted = {as_text(word).lower() for word in words}
    everything = not wanted or wanted & {"all", "default", "everything"}
    blocks = [
        f"# {name.title()}\r\n" + "".join(f"{k}:{v}\r\n" for k, v in section(call.node).items())
        for name, section in SECTIONS.items()
        if everything or name in wanted
    ]
    return Verbatim(as_bytes("\r\n".join(blocks)))


@command("ROLE", "Show the role and offset.", arity=1, flags="noscript loading stale fast")
def role(call: Call) -> Reply:
    state = call.node.replication
    if upstream := state.upstream:
        host, port = upstream.address
        if upstream.in_sync:
            return [b"slave", as_bytes(host), port, b"connected", state.offset]
        return [b"slave", as_bytes(host), port, b"handshake" if upstream.socket else b"connect", -1]
    replicas = [
        [as_bytes(str(field)) for field in (*replica.address, replica.acked_offset)]
        for replica in state.replicas.values()
        if replica.online
    ]
    return [b"master", state.offset, replicas]
