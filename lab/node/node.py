"""One running Redis server: its state, and the two ways in which anything reaches it.

The host calls `receive` for whatever arrives on a socket and `cron.tick` ten times a second, and
`settle` after either. The rules themselves are in the modules named after them.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from random import Random
from typing import Any

from lab.node.cluster import health, links, manual_failover, membership
from lab.node.cluster.election import Election
from lab.node.cluster.steps import inbox
from lab.node.cluster.steps.rules import Rules
from lab.node.cluster.support import nodes_conf
from lab.node.cluster.view import Peer, View
from lab.node.commands.cluster.migrate import Migration
from lab.node.ports import NodeHost
from lab.node.replication import master, replica
from lab.node.scripting.script import Script
from lab.node.server import dispatch, pubsub
from lab.node.server.client import Client
from lab.node.server.pubsub import Audience, Scope
from lab.node.store.keyspace import Keyspace
from lab.protocol.events import Kind
from lab.protocol.host import Accepted, Channel, Closed, Connected, Request
from lab.protocol.messages import MASTER, MYSELF, Address, Contact, Extensions, Message
from lab.protocol.replies import Argv
from lab.protocol.slots import SlotSet
from lab.protocol.stream import Ack, SyncRequest


class Node:
    def __init__(self, host: NodeHost, rng: Random, rules: Rules) -> None:
        self.host = host
        self.rng = rng
        self.rules = rules
        self.settings = replace(host.disk.redis_conf)
        self.now_ms = self.started_ms = self.saved_ms = host.now_ms
        self.ticks = 0
        self.run_id = self.new_id()

        self.view = self._load_view()
        self.unsaved = host.disk.nodes_conf is None
        self.bus = links.Bus(Contact("", 0, 0))
        self.health = health.Health()
        self.election = Election()
        self.manual: manual_failover.ManualFailover | None = None

        self.db = self._load_data()
        self.replication = master.Replication(self.new_id())
        self.effects: list[Argv] = []  # of the command being run, for the replicas
        self.blocked: Migration | None = None

        self.clients: dict[int, Client] = {}
        self.parked: dict[Client, None] = {}
        self.audiences: dict[Scope, dict[bytes, Audience]] = {scope: {} for scope in Scope}
        self.scripts: dict[bytes, Script] = {}  # by SHA1; neither replicated nor saved
        self.master_client = Client(id=0, socket=0)
        self.last_client_id = 0
        self.connections_received = 0
        self.commands_processed = 0
        self.commands_by_slot: dict[int, int] = {}  # for observers: Redis 7.2 does not count this

        membership.announce_myself(self)
        self._account_for_stray_keys()

    @property
    def writes_paused(self) -> bool:
        return self.manual is not None and self.manual.replica is not None

    def receive(self, socket: int, payload: Any) -> None:
        upstream = self.replication.upstream
        if socket in self.bus.links:
            if type(payload) is Message:
                inbox.on_message(self, socket, payload)
            elif isinstance(payload, Closed):
                links.hang_up(self, socket)
            elif isinstance(payload, Connected) and (peer := self.bus.links[socket]):
                inbox.on_link_up(self, peer)
        elif client := self.clients.get(socket):
            if type(payload) is Request:
                dispatch.on_request(self, client, payload)
            else:
                dispatch.disconnect(self, client)
        elif upstream and socket == upstream.socket:
            replica.receive(self, upstream, payload)
        elif isinstance(payload, Ack):
            master.on_ack(self, socket, payload)
        elif isinstance(payload, SyncRequest):
            master.on_sync_request(self, socket, payload)
        elif isinstance(payload, Accepted):
            self._accept(socket, payload.channel)
        elif self.blocked and socket == self.blocked.socket:
            self.blocked.receive(self, payload)
        elif isinstance(payload, Closed):
            self.replication.replicas.pop(socket, None)
            self.host.close(socket)

    def settle(self) -> None:
        """Work that was put off until the message or tick had been dealt with in full."""
        if self.manual:
            manual_failover.start_if_caught_up(self, self.manual)
        if self.health.stale:
            health.check(self)
        if self.parked:
            dispatch.wake_parked(self)
        if self.unsaved:
            self.unsaved = False
            if self.settings.cluster_enabled:
                self.host.disk.nodes_conf = nodes_conf.save(self.view)
                pubsub.drop_moved_channels(self)

    def view_changed(self, *, health: bool = True) -> None:
        """Have nodes.conf rewritten and, unless it cannot matter, the cluster's state checked."""
        self.unsaved = True
        self.health.stale |= health

    def record(
        self,
        kind: Kind,
        about: Peer | Address | None = None,
        reason: str = "",
        causes: Iterable[int] = (),
        **facts: Any,
    ) -> int:
        subject = self.label(about) if isinstance(about, Peer) else str(about or "")
        return self.host.record(kind, subject, reason, causes, facts)

    def label(self, peer: Peer) -> str:
        return self.host.label(peer.id) or str(peer.address)

    def new_id(self) -> str:
        return f"{self.rng.getrandbits(160):040x}"

    def _accept(self, socket: int, channel: Channel) -> None:
        if channel is Channel.BUS:
            self.bus.links[socket] = None
        elif channel is Channel.CLIENT:
            self.connections_received += 1
            self.last_client_id += 1
            self.clients[socket] = Client(self.last_client_id, socket, self.now_ms)

    def _load_view(self) -> View:
        if self.settings.cluster_enabled and (saved := self.host.disk.nodes_conf):
            return nodes_conf.load(saved, self.now_ms)
        labels = Extensions(shard_id=self.new_id())
        return View(Peer(self.new_id(), MYSELF | MASTER, Contact("", 0, 0), labels, self.now_ms))

    def _load_data(self) -> Keyspace:
        disk = self.host.disk
        saved = disk.append_only_file if self.settings.appendonly else disk.snapshot
        db = Keyspace() if saved is None else saved.snapshot()
        if self.settings.appendonly:
            disk.append_only_file = db
        return db

    def _account_for_stray_keys(self) -> None:
        """A master's data and its nodes.conf can disagree. It would rather not lose the keys."""
        view = self.view
        if not (self.settings.cluster_enabled and view.myself.is_master):
            return
        stray = SlotSet.of(self.db.by_slot) - view.myself.slots - SlotSet.of(view.importing)
        for owner, slots in view.owners_of(stray):
            view.importing.update(dict.fromkeys(slots, owner))
        view.assign(stray - view.assigned, view.myself)
        if stray:
            self.view_changed(health=False)
