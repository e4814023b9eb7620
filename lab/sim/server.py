"""A place where a node can run: an address and a disk, with or without a process.

Its id, its address, its nodes.conf and its data are four separate things. A restart may keep or
lose any of them, and much of what goes wrong in real clusters comes from that.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from lab.node.node import Node
from lab.node.ports import Disk
from lab.node.store.keyspace import Keyspace
from lab.protocol.messages import BUS_PORT_OFFSET, Address

if TYPE_CHECKING:
    from lab.sim.process import Process

State = Literal["running", "frozen", "stopped"]


@dataclass(eq=False)
class Server:
    address: Address
    disk: Disk
    process: Process | None = None
    last_run: Node | None = None  # as it was when it died, for observers
    trouble: int = 0  # the event that last stopped, froze, stalled or moved it
    wiping: int = 0  # the event that last deleted its files
    revival: int = 0  # the event that last started, thawed or renamed it

    @property
    def name(self) -> str:
        return str(self.address)

    @property
    def hostname(self) -> str:
        return (self.node.settings if self.node else self.disk.redis_conf).announce_hostname

    @property
    def bus_port(self) -> int:
        return self.disk.redis_conf.bus_port or self.address.port + BUS_PORT_OFFSET

    @property
    def node(self) -> Node | None:
        return self.process.node if self.process else None

    @property
    def data(self) -> Keyspace:
        """The keys that it holds or, if it is stopped, that it would start with."""
        if self.node:
            return self.node.db
        disk = self.disk
        saved = disk.append_only_file if disk.redis_conf.appendonly else disk.snapshot
        return Keyspace() if saved is None else saved

    @property
    def state(self) -> State:
        if self.process is None:
            return "stopped"
        return "frozen" if self.process.frozen else "running"

    @property
    def node_id(self) -> str:
        """Empty for a stopped node that has no nodes.conf."""
        if self.process:
            return self.process.node.view.myself.id
        return self.disk.nodes_conf.my_id if self.disk.nodes_conf else ""
