"""The faults of a badly run network: wrong announced addresses, moved nodes and blocked ports.

They draw from a generator of their own, so a seed's storm is the same with or without them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from random import Random
from typing import TypeVar

from lab.sim.machines.server import Server
from lab.sim.world import World

Item = TypeVar("Item")

MOVE_BY_PORTS = 100
UNUSED_IP = "10.9.9.9"


class Misconfiguration:
    def __init__(self, seed: int) -> None:
        self._rng = Random(f"misconfiguration/{seed}")

    def lines(self, world: World) -> Iterator[str]:
        """Run each line before asking for the next."""
        faults = [self._announce, self._announce, self._move, self._move_all, self._block]
        for _ in range(self._pick([0, 1, 1, 1, 2, 3])):
            if running := [s for s in world.servers.values() if s.state == "running"]:
                yield from self._pick(faults)(running)
                timeouts = self._pick([0.02, 1, 3, 8]) * self._rng.random()
                yield f":run {1 + int(timeouts * world.setup.node_timeout_ms)}ms"

    def _pick(self, items: Sequence[Item]) -> Item:
        return items[int(self._rng.random() * len(items))]

    def _announce(self, running: list[Server]) -> Iterator[str]:
        port = self._pick(running).address.port
        setting = self._pick([f"ip {UNUSED_IP}", f"port {port + 900}", f"bus-port {port + 10900}"])
        yield f"redis-cli -p {port} CONFIG SET cluster-announce-{setting}"

    def _move(self, running: list[Server]) -> Iterator[str]:
        yield from self._restart_elsewhere([self._pick(running) for _ in range(2)])

    def _move_all(self, running: list[Server]) -> Iterator[str]:
        yield from self._restart_elsewhere(running)
        if self._pick([True, False]):  # the usual repair, which can leave replication behind
            first, *others = [server.address.port for server in running]
            yield from (f"redis-cli -p {first} CLUSTER MEET 127.0.0.1 {port}" for port in others)

    def _restart_elsewhere(self, servers: list[Server]) -> Iterator[str]:
        ports = list(dict.fromkeys(server.address.port for server in servers))
        yield f":kill {','.join(map(str, ports))}"
        yield from (f":start {port} as {port + MOVE_BY_PORTS}" for port in ports)

    def _block(self, running: list[Server]) -> Iterator[str]:
        channel = self._pick(["bus", "bus", "client", "replication"])
        way = self._pick(["", " oneway"])
        yield f":cut all {self._pick(running).address.port} {channel}{way}"
