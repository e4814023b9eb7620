"""The simulation: servers on a network under one clock, and what can be done to them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from random import Random
from typing import Any

import lab.node.commands  # noqa: F401  (fills the command table)
from lab.errors import LabError
from lab.i18n import _
from lab.node.cluster.steps.rules import Rules
from lab.node.ports import Disk
from lab.node.settings import Settings
from lab.protocol.events import Kind
from lab.protocol.host import Accepted, Channel
from lab.protocol.messages import BUS_PORT_OFFSET, Address
from lab.sim.clock import EPOCH_MS, Clock
from lab.sim.faults import LinkFault, Partition
from lab.sim.network import Network
from lab.sim.observers.hidden_causes import Hindsight
from lab.sim.observers.journal import Journal
from lab.sim.observers.ledger.book import STEPS, Ledger
from lab.sim.process import Process, Terminal
from lab.sim.server import Server
from lab.sim.workloads import Traffic
from lab.topology.places import ANYWHERE, CLIENT, LOOPBACK
from lab.topology.setup import MAX_NODES, Setup


class World:
    def __init__(self, setup: Setup, rules: Rules | None = None) -> None:
        self.setup = setup
        self.rules = rules or Rules()
        self.generators_made = 0
        self.clock = Clock(EPOCH_MS + int(self.new_rng().random() * 1000))
        self.network = Network(self.clock)
        self.journal = Journal(self.clock)
        self.ledger = Ledger(self)
        self.traffic = Traffic(self)
        self.servers: dict[str, Server] = {}
        self.homes: dict[str, str] = {}  # node id to the server that last ran it
        self._hindsight = Hindsight(self)

    @property
    def now_ms(self) -> int:
        """Since the start of the run."""
        return self.clock.elapsed_ms

    def new_rng(self) -> Random:
        """Each program draws from a generator of its own, so that none disturbs another."""
        self.generators_made += 1
        return Random(f"{self.setup.seed}/{self.generators_made}")

    def terminal(self, place: str = CLIENT) -> Terminal:
        """A host for a client. Placed at a node's address, it shares that node's partitions."""
        return Terminal(self, place, self.new_rng())

    def resolve_host(self, host: str) -> str:
        """A hostname that a node announces stands for that node's address."""
        for server in self.servers.values():
            if host and host == server.hostname:
                return server.address.host
        return LOOPBACK if host == "localhost" else host

    def plug_in(self, terminal: Terminal, address: Address) -> int:
        """A client's connection that is open from the start, or 0 if nothing is there."""
        server = self.servers.get(str(address))
        if not (server and server.process):
            return 0
        mine, theirs = self.network.wire(terminal, server.process, Channel.CLIENT)
        server.process.deliver(theirs, Accepted(Channel.CLIENT))
        return mine

    # Servers.

    def add_server(self, address: Address, settings: Settings) -> Server:
        """A new, empty disk at a free address."""
        self.check_room_for([address], settings)
        server = Server(address, Disk(replace(settings, port=address.port)))
        self._take_address(server, address)
        return server

    def reconfigure(self, server: Server, settings: Settings) -> None:
        """Give a stopped server another redis.conf."""
        self._check_free(_ports(server.address, settings), server)
        server.disk.redis_conf = settings
        self._take_address(server, server.address)

    def check_room_for(
        self, addresses: Sequence[Address], settings: Settings | None = None
    ) -> None:
        """Raise now if these new nodes could not all be started."""
        if len(self.servers) + len(addresses) > MAX_NODES:
            raise LabError(_("The lab runs at most {limit} nodes.").format(limit=MAX_NODES))
        settings = settings or self.setup.settings(0)
        ports = [port for address in addresses for port in _ports(address, settings)]
        self._check_free(ports, None)

    def launch(self, address: Address, at: Address | None = None) -> None:
        """Restart the server at an address, or start a new one with the cluster's settings."""
        server = self.servers.get(str(address))
        if server is None and at:
            raise LabError(_("There is no node {name} to move.").format(name=address))
        self.start(server or self.add_server(address, self.setup.settings(address.port)), at)

    def start(self, server: Server, at: Address | None = None) -> Process:
        """Run a stopped server from what is on its disk, perhaps at a new address."""
        if server.process:
            raise LabError(_("{node} is already running.").format(node=server.name))
        old_name = server.name
        if at and at != server.address:
            self._take_address(server, at)
        disk = server.disk
        server.process = Process(self, server, self.new_rng())
        server.last_run = None
        self.network.listen(server.process, server.address.port, bus=False)
        if disk.redis_conf.cluster_enabled:
            self.network.listen(server.process, server.bus_port, bus=True)
        node = server.process.node
        server.revival = self.journal.record(
            server.name,
            Kind.STARTED,
            old_name if old_name != server.name else "",
            "restarted" if len(node.view.peers) > 1 else "new",
            [max(server.trouble, server.wiping)],
            {"keys": len(node.db), "id": server.node_id, "is_master": node.view.myself.is_master},
        )
        node.view.myself.claim_cause = node.health.cause = node.health.relief_cause = server.revival
        if len(node.view.peers) == 1:
            node.health.vacancy_cause = server.revival
        if old_name != server.name:
            server.trouble = server.revival
        self.ledger.on_event(server, server.revival)
        self.ledger.review()
        return server.process

    def kill(self, server: Server, reason: str = "") -> None:
        process = self._running(server)
        process.die()
        server.process, server.last_run = None, process.node
        server.trouble = self.journal.record(server.name, Kind.KILLED, reason=reason)
        self.ledger.on_event(server, server.trouble)

    def freeze(self, server: Server) -> None:
        if self._running(server).frozen:
            raise LabError(_("{node} is already frozen.").format(node=server.name))
        self._running(server).freeze()
        server.trouble = self.journal.record(server.name, Kind.FROZEN)

    def thaw(self, server: Server) -> None:
        if not self._running(server).frozen:
            raise LabError(_("{node} is not frozen.").format(node=server.name))
        self._running(server).thaw()
        server.revival = self.journal.record(server.name, Kind.THAWED, causes=[server.trouble])

    def wipe(self, server: Server, *, identity: bool = False) -> None:
        if server.process:
            raise LabError(_("{node} is running. Kill it first.").format(node=server.name))
        server.disk.append_only_file = server.disk.snapshot = None
        if identity:
            server.disk.nodes_conf = None
        reason = "all" if identity else "data"
        server.wiping = self.journal.record(server.name, Kind.WIPED, "", reason, [server.trouble])

    def _running(self, server: Server) -> Process:
        if server.process is None:
            raise LabError(_("{node} is not running.").format(node=server.name))
        return server.process

    def _check_free(self, ports: list[Address], owner: Server | None) -> None:
        for index, port in enumerate(ports):
            if not 0 < port.port < 65536:
                raise LabError(
                    _("Ports must be from 1 to 55535, since the bus takes port + 10000.")
                )
            holder = self.servers.get(self.network.places.get(port, ""), owner)
            if holder is not owner or port in ports[:index]:
                raise LabError(_("{address} belongs to another node.").format(address=port))

    def _take_address(self, server: Server, address: Address) -> None:
        settings = server.disk.redis_conf
        ports = _ports(address, settings)
        self._check_free(ports, server)
        # Rebuilt rather than popped, so that a node that moves keeps its place in the list.
        old_name, server.address, settings.port = server.name, address, address.port
        self.servers = {(server.name if n == old_name else n): s for n, s in self.servers.items()}
        self.servers[server.name] = server
        for port in ports:
            self.network.add_port(port, server.name)

    # The network.

    def partition(self, places: Sequence[str]) -> None:
        if ANYWHERE in places:
            raise LabError(_("Name the nodes on one side of the partition."))
        cause = self.journal.record("", Kind.PARTITIONED, facts={"places": tuple(places)})
        self.network.faults.partitions.append(Partition(tuple(places), cause))

    def impair(
        self,
        sources: Sequence[str],
        targets: Sequence[str],
        *,
        delay_ms: int | None = None,
        channel: Channel | None = None,
        one_way: bool = False,
    ) -> None:
        """Slow the links between these places down or, with no delay given, cut them."""
        links = [(a, b) for a in sources for b in targets if a != b or a == ANYWHERE]
        if not links:
            raise LabError(_("A link needs two different ends."))
        facts = {"channel": str(channel or ""), "one_way": one_way, "delay_ms": delay_ms}
        kind = Kind.CUT if delay_ms is None else Kind.LAGGED
        faults = self.network.faults.cuts if delay_ms is None else self.network.faults.lags
        for source, target in links:
            cause = self.journal.record(source, kind, target, facts=facts)
            faults.append(LinkFault(source, target, channel, delay_ms, cause))
            if not one_way:
                faults.append(LinkFault(target, source, channel, delay_ms, cause))

    def heal(self) -> None:
        faults = self.network.faults
        healed = self.journal.record("", Kind.HEALED, causes=faults.causes())
        self._hindsight.remember_healing(healed, faults)
        self.network.heal()

    # The record.

    def witness(
        self,
        server: Server,
        kind: Kind,
        subject: str,
        reason: str,
        causes: Iterable[int],
        facts: dict[str, Any],
    ) -> int:
        """Record a node's event, adding the causes that only an observer can see."""
        causes = self._hindsight.causes_of(server, kind, subject, reason, list(causes), facts)
        event_id = self.journal.record(server.name, kind, subject, reason, causes, facts)
        if kind not in (Kind.REPORT, Kind.REPORT_WITHDRAWN):  # a large cluster has thousands
            self.network.keep_arrival_at(server.name)
        if kind in STEPS:
            self.ledger.on_event(server, event_id)
        self._hindsight.remember(event_id, server.name, kind, subject)
        if kind is Kind.RESET and reason == "hard":
            server.revival = event_id
        return event_id

    def standing_fault(self, here: str, there: str, channel: Channel) -> int:
        """The event of what keeps one place from hearing another at this moment, or 0."""
        other = self.servers.get(there)
        if other and (other.state != "running" or (other.process and other.process.busy)):
            return other.trouble
        return self.network.faults.between(here, there, channel)

    def fault_between(self, here: str, there: str, channel: Channel) -> int:
        """The event that best explains why one place has heard nothing from another, or 0."""
        if fault := self.standing_fault(here, there, channel):
            return fault
        # Both are well now, so one of them has only just come back.
        return max((self.servers[n].trouble for n in (here, there) if n in self.servers), default=0)


def _ports(address: Address, settings: Settings) -> list[Address]:
    bus = Address(address.host, settings.bus_port or address.port + BUS_PORT_OFFSET)
    return [address, bus] if settings.cluster_enabled else [address]
