"""The operating system's side of a simulated program: its sockets, its timers and its life."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from random import Random
from typing import TYPE_CHECKING, Any

from lab.node.cluster.steps import cron
from lab.node.cluster.steps.cron import PERIOD_MS
from lab.node.node import Node
from lab.node.ports import Disk
from lab.protocol.events import Kind
from lab.protocol.host import Channel, Program
from lab.protocol.messages import Address
from lab.protocol.stream import Stamps
from lab.topology.places import LOOPBACK

if TYPE_CHECKING:
    from lab.sim.server import Server
    from lab.sim.world import World

NOTABLE_STALL_MS = 100


class Terminal:
    """Where a client runs."""

    def __init__(self, world: World, place: str, rng: Random) -> None:
        self.place = place
        self.ip = LOOPBACK
        self.rng = rng
        self._world, self._clock, self._network = world, world.clock, world.network
        self._program: Program | None = None

    @property
    def now_ms(self) -> int:
        return self._clock.now_ms

    def attach(self, program: Program) -> None:
        self._program = program

    def deliver(self, socket: int, payload: object) -> None:
        if self._program:
            self._program.receive(socket, payload)

    def connect(self, address: Address, channel: Channel) -> int:
        if address.host not in self._network.machines:
            address = Address(self._world.resolve_host(address.host), address.port)
        return self._network.connect(self, address, channel)

    def send(self, socket: int, payload: object) -> None:
        self._network.send(socket, payload)

    def close(self, socket: int) -> None:
        self._network.close(socket)

    def call_later(self, delay_ms: int, callback: Callable[..., object], *args: object) -> None:
        self._clock.call_at(self._clock.now_ms + delay_ms, callback, *args)


class Process:
    """One run of a Redis server, from its start to its death.

    While it is frozen, busy or blocked, the kernel still accepts connections and buffers what
    arrives. The node gets it all, in order, when it runs again.
    """

    def __init__(self, world: World, server: Server, rng: Random) -> None:
        self.place = server.name
        self.ip = server.address.host
        self.disk: Disk = server.disk
        self.alive = True
        self.frozen = False
        self._world, self._server = world, server
        self._clock, self._network = world.clock, world.network
        self._busy_until_ms = 0
        self._only_socket = 0
        self._attentive = True  # none of the three above holds, and nothing is buffered
        self._buffered: deque[tuple[Callable[..., object], tuple[Any, ...]]] = deque()
        self._awaited: deque[tuple[Callable[..., object], tuple[Any, ...]]] = deque()
        self._tick_missed = False
        self.node = Node(self, rng, world.rules)
        self.register(self.node.view.myself.id)
        self.node.settle()
        self._clock.call_at(self.now_ms + 1 + int(rng.random() * PERIOD_MS), self._tick)

    @property
    def now_ms(self) -> int:
        return self._clock.now_ms

    @property
    def busy(self) -> bool:
        return bool(self._only_socket) or self.now_ms < self._busy_until_ms

    def freeze(self) -> None:
        self.frozen, self._attentive = True, False

    def thaw(self) -> None:
        self.frozen = False
        self._clock.call_at(self.now_ms, self._catch_up)

    def die(self) -> None:
        self.alive = self._attentive = False
        self._buffered.clear()
        self._network.close_all(self)

    def deliver(self, socket: int, payload: object) -> None:
        node = self.node
        if self._attentive:
            node.now_ms = self._clock.now_ms
            node.receive(socket, payload)
            node.settle()
        elif socket == self._only_socket:
            self._urgently(node.receive, socket, payload)
        else:
            self._buffered.append((node.receive, (socket, payload)))

    def _tick(self) -> None:
        if self._attentive:
            node = self.node
            node.now_ms = now_ms = self._clock.now_ms
            cron.tick(node)
            node.settle()
            late_ms = node.ticks % 3 > 0  # a real timer is late too: ten ticks take 1007 ms
            self._clock.call_at(now_ms + PERIOD_MS + late_ms, self._tick)
        else:
            self._tick_missed = self.alive

    def _run(self, callback: Callable[..., object], args: tuple[Any, ...]) -> None:
        self.node.now_ms = self.now_ms
        callback(*args)
        self.node.settle()

    def _when_free(self, callback: Callable[..., object], args: tuple[Any, ...]) -> None:
        if self._attentive:
            self._run(callback, args)
        elif self.alive:
            self._buffered.append((callback, args))

    def _urgently(self, callback: Callable[..., object], *args: object) -> None:
        """For the one thing that a blocked node is waiting for."""
        if self.frozen:
            self._awaited.append((callback, args))
        elif self.alive:
            self._run(callback, args)

    def _catch_up(self) -> None:
        while self._awaited and self.alive and not self.frozen:
            self._run(*self._awaited.popleft())
        while self.alive and not (self.frozen or self.busy):
            if not self._buffered:
                self._attentive = True
                if self._tick_missed:
                    self._tick_missed = False
                    self._tick()
                return
            self._run(*self._buffered.popleft())

    def _give_up_on(self, socket: int, on_timeout: Callable[[], None]) -> None:
        if socket == self._only_socket:
            on_timeout()

    # What the node may ask of it.

    def connect(self, address: Address, channel: Channel) -> int:
        return self._network.connect(self, address, channel)

    def send(self, socket: int, payload: object) -> None:
        delay_ms = 0 if self._attentive else max(self._busy_until_ms - self.now_ms, 0)
        self._network.send(socket, payload, delay_ms)

    def close(self, socket: int) -> None:
        self._network.close(socket)

    def call_later(self, delay_ms: int, callback: Callable[..., object], *args: object) -> None:
        self._clock.call_at(self.now_ms + delay_ms, self._when_free, callback, args)

    def remote_ip(self, socket: int) -> str:
        return self._network.remote_ip(socket)

    def stall(self, duration_ms: int) -> None:
        if duration_ms > 0:
            self._busy_until_ms = max(self._busy_until_ms, self.now_ms) + duration_ms
            self._attentive = False
            self._clock.call_at(self._busy_until_ms, self._catch_up)
            if duration_ms >= NOTABLE_STALL_MS:
                self._server.trouble = self.node.record(Kind.STALLED, duration_ms=duration_ms)

    def wait_only_for(self, socket: int, timeout_ms: int, on_timeout: Callable[[], None]) -> None:
        self._only_socket, self._attentive = socket, False
        self._clock.call_at(self.now_ms + timeout_ms, self._time_out, socket, on_timeout)

    def _time_out(self, socket: int, on_timeout: Callable[[], None]) -> None:
        if socket == self._only_socket:
            self._urgently(self._give_up_on, socket, on_timeout)

    def resume(self) -> None:
        self._only_socket = 0
        self._clock.call_at(self.now_ms, self._catch_up)

    def exit(self) -> None:
        self._world.kill(self._server, reason="shutdown")

    def record(
        self, kind: Kind, subject: str, reason: str, causes: Iterable[int], facts: dict[str, Any]
    ) -> int:
        return self._world.witness(self._server, kind, subject, reason, causes, facts)

    def stamp_changes(self, socket: int, carried: int | None) -> Stamps:
        if not self.node.settings.cluster_enabled:
            return ()
        answered = self._network.other_end_is_open(socket)
        return self._world.ledger.on_changes(self._server, self.node, answered, carried)

    def label(self, node_id: str) -> str:
        return self._world.homes.get(node_id, "")

    def register(self, node_id: str) -> None:
        self._world.homes[node_id] = self.place
