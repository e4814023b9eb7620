"""One thing that holds a node up, and the means of looking into it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from lab.explain import phrasing
from lab.i18n import _
from lab.node.reading.shapes import PeerShape, is_peer
from lab.protocol.host import Channel
from lab.protocol.messages import Address
from lab.sim.machines.server import Server
from lab.sim.world import World

Cure = tuple[str, ...]  # console lines, to be run in order


@dataclass(frozen=True)
class Finding:
    text: str
    causes: tuple[int, ...] = ()
    cures: tuple[Cure, ...] = ()  # any one of them will do


def finding(text: str, causes: Iterable[int] = (), *cures: Cure) -> Finding:
    """Leaves out the causes and cures that turned out empty."""
    return Finding(text, tuple(filter(None, causes)), tuple(filter(None, cures)))


def wait(time_ms: int) -> str:
    return f":run {max(time_ms, 0) // 1000 + 1}s"


class Patient:
    """A running node, seen by an observer who can also see the network."""

    def __init__(self, world: World, server: Server) -> None:
        assert server.node
        self.world, self.server, self.node = world, server, server.node
        self.name = phrasing.place(world, server.name)
        self.now_ms = world.clock.now_ms

    def say(self, template: str, **fields: Any) -> str:
        """Peers are written by name, and a field that ends in `_ms` as a time."""
        written = {"node": self.name}
        for name, value in fields.items():
            if isinstance(value, list) or is_peer(value):
                value = self.names(value if isinstance(value, list) else [value])
            elif name.endswith("_ms"):
                name, value = name.removesuffix("_ms"), phrasing.duration(value)
            written[name] = value
        return template.format_map(written)

    def names(self, peers: Iterable[PeerShape]) -> str:
        return phrasing.places(self.world, map(self.node.label, peers))

    def server_of(self, peer: PeerShape) -> Server | None:
        """None if no server has that id any more."""
        server = self.world.servers.get(self.node.label(peer))
        return server if server and server.node_id == peer.id else None

    def running(self, peer: PeerShape) -> Patient | None:
        server = self.server_of(peer)
        return Patient(self.world, server) if server and server.state == "running" else None

    def heirs(self, master: PeerShape) -> list[Patient]:
        """The replicas within reach that could take a master's place."""
        found = filter(None, map(self.running, filter(self.reaches, master.replicas)))
        return [heir for heir in found if heir.node.view.myself.flags.replica]

    def has_moved(self, peer: PeerShape) -> bool:
        """Whether this node is dialling an address at which the peer no longer is."""
        server = self.server_of(peer)
        dialled = Address(peer.contact.ip, peer.contact.bus_port)
        return server is not None and dialled != Address(server.address.host, server.bus_port)

    def fault(self, peer: PeerShape, channel: Channel = Channel.BUS) -> int:
        return self.world.fleet.standing_fault(self.server.name, self.node.label(peer), channel)

    def reaches(self, peer: PeerShape) -> bool:
        """A link that is slow, but well within the timeout, still counts."""
        faults, here, there = self.world.network.faults, self.server.name, self.node.label(peer)
        other = self.running(peer)
        if here == there and other:
            return True
        if other is None or self.has_moved(peer):
            return False
        ways = [(here, there, Channel.BUS), (there, here, Channel.BUS)]
        round_trip_ms = sum(lag.delay_ms or 0 for way in ways if (lag := faults.lag(*way)))
        is_cut = any(faults.obstacle(*way) for way in ways)
        return not is_cut and round_trip_ms <= self.node.settings.node_timeout_ms

    def at_node(self, *lines: str) -> Cure:
        return (f":connect {self.name}", *lines)

    def meet(self, servers: Iterable[Server]) -> Cure:
        lines = []
        for server in servers:
            bus_port = server.disk.redis_conf.bus_port or ""
            lines.append(f"CLUSTER MEET {server.address.host} {server.address.port} {bus_port}")
        return self.at_node(*map(str.rstrip, lines)) if lines else ()

    def readmit(self, server: Server) -> Cure:
        """Meet a node, once any ban that FORGET put on it has run out."""
        ban_ms = self.node.ban_ends_ms(server.node_id) - self.now_ms
        pause = [wait(ban_ms + 1000) + "  # " + _("until the ban ends")] if ban_ms > 0 else []
        return (*self.unblock([server]), *pause, *self.meet([server]), self.settle())

    def settle(self) -> str:
        return wait(self.node.settling_ms - 1)

    def unblock(self, servers: list[Server], channel: Channel = Channel.BUS) -> list[str]:
        """The lines that undo the faults between this node and those servers."""
        faults, lines = self.world.network.faults, []
        for verb, state in ((":start", "stopped"), (":thaw", "frozen")):
            if names := [phrasing.place(self.world, s.name) for s in servers if s.state == state]:
                lines.append(f"{verb} {','.join(sorted(names))}")
        if any(faults.between(self.server.name, server.name, channel) for server in servers):
            lines.append(":heal")
        return lines

    def mend(self, peers: Iterable[PeerShape], channel: Channel = Channel.BUS) -> Cure:
        """What would put this node back in touch with these peers. Empty if nothing would."""
        known = [(peer, server) for peer in peers if (server := self.server_of(peer))]
        lines = self.unblock([server for _peer, server in known], channel)
        if any(self.has_moved(peer) for peer, _server in known):
            # Each node has to be told, or has to hear it from one that has been.
            others = [peer for peer in self.node.view.roster if peer is not self.node.view.myself]
            moved = [self.server_of(peer) for peer in others if self.has_moved(peer)]
            lines += self.meet(filter(None, moved))
        return (*lines, self.settle()) if lines else ()
