"""What a node needs from the machine it runs on, beyond sockets and timers."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Protocol

from lab.node.cluster.support.nodes_conf import NodesConf
from lab.node.settings import Settings
from lab.node.store.keyspace import Keyspace
from lab.protocol.events import Kind
from lab.protocol.host import Host
from lab.protocol.stream import Stamps


@dataclass
class Disk:
    """What outlives a process. Identity and data are separate files, and either can be lost."""

    redis_conf: Settings
    nodes_conf: NodesConf | None = None
    append_only_file: Keyspace | None = None  # the live keyspace itself: a crash loses none of it
    snapshot: Keyspace | None = None


class NodeHost(Host, Protocol):
    @property
    def disk(self) -> Disk: ...

    @property
    def ip(self) -> str: ...

    def remote_ip(self, socket: int) -> str: ...

    def stall(self, duration_ms: int) -> None:
        """Be busy: nothing is received or sent, and no timer runs, for this long."""

    def wait_only_for(self, socket: int, timeout_ms: int, on_timeout: Callable[[], None]) -> None:
        """Put off everything but this socket until `resume`, as a blocking read does."""

    def resume(self) -> None: ...

    def exit(self) -> None: ...

    def record(
        self, kind: Kind, subject: str, reason: str, causes: Iterable[int], facts: dict[str, Any]
    ) -> int:
        """Add an event and give its id. No node ever reads the record."""

    def stamp_changes(self, socket: int, carried: int | None) -> Stamps:
        """Show the ledger the keys that this client's command has changed, for it to mark."""

    def label(self, node_id: str) -> str:
        """The real address behind an id, or nothing. For events only: a node may not act on it."""

    def register(self, node_id: str) -> None:
        """Tell observers that this id lives here."""
