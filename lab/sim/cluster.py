"""The Python API: make a cluster, send commands, break things and let time pass."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal

from lab.clients.simple import SimpleClient
from lab.errors import LabError
from lab.i18n import _
from lab.protocol.events import Event, Kind
from lab.protocol.host import Channel
from lab.protocol.replies import Reply, as_bytes
from lab.sim import names
from lab.sim.start.formation import form
from lab.sim.status import NodeStatus, status_of
from lab.sim.world import World
from lab.topology.setup import Setup

NodeName = int | str
Word = str | bytes | int | float
Traffic = Literal["bus", "replication", "client"]


class Connection:
    """A client's connection. Time passes while it waits for a reply."""

    def __init__(self, world: World, node: NodeName, follow: bool) -> None:
        self._world = world
        self._client = SimpleClient(
            world.terminal(), names.find_address(world, node), follow=follow
        )

    def command(self, *words: Word, timeout_ms: int = 60_000) -> Reply:
        """The reply. A Redis error is returned as an `Error`, and a dead node as a `NoReply`."""
        if not words:
            raise LabError(_("A command needs at least its name."))
        client, clock = self._client, self._world.clock
        exchange = client.send([w if type(w) is bytes else as_bytes(str(w)) for w in words])
        if not clock.run(clock.now_ms + timeout_ms, lambda: exchange.waiting_on is None):
            client.connections.give_up(client.address)
        return exchange.reply


class Cluster:
    """A simulated Redis Cluster, already formed. Nodes are named by port, or as "host:port"."""

    def __init__(
        self,
        *,
        masters: int = 3,
        replicas: int = 1,
        node_timeout_ms: int = 5000,
        seed: int = 1,
        config: Mapping[str, str] | None = None,
    ) -> None:
        self._world = form(
            Setup(masters, replicas, node_timeout_ms, seed, config=dict(config or {}))
        )
        self._connections: dict[NodeName | None, Connection] = {}

    @property
    def now_ms(self) -> int:
        return self._world.now_ms

    @property
    def events(self) -> Sequence[Event]:
        return tuple(self._world.journal.events)

    @property
    def lost_writes(self) -> int:
        """How many acknowledged writes are missing from the data that clients now reach."""
        return self._world.ledger.lost

    def nodes(self) -> list[NodeStatus]:
        return [status_of(server) for server in self._world.servers.values()]

    def node(self, node: NodeName) -> NodeStatus:
        return status_of(names.find_server(self._world, node))

    def connect(self, node: NodeName, *, follow: bool = False) -> Connection:
        """A new connection, which follows redirects only if asked to."""
        return Connection(self._world, node, follow)

    def command(self, *words: Word, node: NodeName | None = None) -> Reply:
        """Send a command to `node` and to no other, or without one, follow redirects."""
        if node not in self._connections:
            first = next(iter(self._world.servers), self._world.setup.first_port)
            self._connections[node] = self.connect(node or first, follow=node is None)
        return self._connections[node].command(*words)

    def run(self, duration_ms: int) -> None:
        self._world.clock.run(self._world.clock.now_ms + duration_ms)

    def run_until(self, kind: str, *, within_ms: int = 600_000) -> Event | None:
        """Stop at the next event of a kind, such as "promoted". None if none came in time."""
        if kind not in tuple(Kind):
            raise LabError(_("There is no event called {kind!r}.").format(kind=kind))
        watch, clock = self._world.journal.watch(Kind(kind)), self._world.clock
        clock.run(clock.now_ms + within_ms, watch.has_seen)
        return watch.event

    def kill(self, node: NodeName) -> None:
        self._world.kill(names.find_server(self._world, node))

    def start(self, node: NodeName, *, at: NodeName | None = None) -> None:
        """Restart a node, perhaps `at` a new address, or start a new empty one."""
        world = self._world
        world.launch(names.find_address(world, node), names.find_address(world, at) if at else None)

    def freeze(self, node: NodeName) -> None:
        self._world.freeze(names.find_server(self._world, node))

    def thaw(self, node: NodeName) -> None:
        self._world.thaw(names.find_server(self._world, node))

    def wipe(self, node: NodeName, *, identity: bool = False) -> None:
        """Delete a stopped node's data and, with `identity`, its nodes.conf."""
        self._world.wipe(names.find_server(self._world, node), identity=identity)

    def partition(self, *nodes: NodeName) -> None:
        """Split these nodes from the rest."""
        self._world.partition(names.find_places(self._world, ",".join(map(str, nodes))))

    def cut(
        self, a: NodeName, b: NodeName, *, only: Traffic | None = None, one_way: bool = False
    ) -> None:
        self._impair(a, b, None, only, one_way)

    def lag(
        self,
        a: NodeName,
        b: NodeName,
        delay_ms: int,
        *,
        only: Traffic | None = None,
        one_way: bool = False,
    ) -> None:
        self._impair(a, b, delay_ms, only, one_way)

    def heal(self) -> None:
        """Mend every partition, cut and lag."""
        self._world.heal()

    def _impair(
        self, a: NodeName, b: NodeName, delay_ms: int | None, only: Traffic | None, one_way: bool
    ) -> None:
        sources, targets = (names.find_places(self._world, str(name)) for name in (a, b))
        channel = Channel(only) if only else None
        self._world.impair(sources, targets, delay_ms=delay_ms, channel=channel, one_way=one_way)
