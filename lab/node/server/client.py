"""What a node remembers about one client's connection."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field

from lab.node.server.call import Waiter
from lab.node.server.command_table import Command
from lab.node.server.pubsub import Scope
from lab.node.store.keyspace import Watch
from lab.protocol.host import Request
from lab.protocol.replies import Argv


@dataclass(slots=True)
class Transaction:
    """The commands queued since MULTI."""

    queued: list[tuple[Command, Argv]] = field(default_factory=list)
    doomed: bool = False  # one of them was refused, so EXEC will be too


@dataclass(slots=True, eq=False)
class Client:
    id: int
    socket: int
    connected_ms: int = 0
    active_ms: int = 0
    last_command: str = "NULL"
    protocol: int = 2
    name: bytes = b""
    library: bytes = b""
    library_version: bytes = b""
    asking: bool = False  # good for one command, or one transaction
    readonly: bool = False
    closing: bool = False  # hang up after the next reply
    written_offset: int = 0  # where this client's last write ends in the stream, for WAIT
    transaction: Transaction | None = None
    watches: dict[bytes, Watch] = field(default_factory=dict)
    subscriptions: dict[Scope, dict[bytes, None]] = field(default_factory=dict)  # none is empty
    waiter: Waiter | None = None
    pending: deque[Request] = field(default_factory=deque)  # sent while it was parked

    @property
    def watched_key_changed(self) -> bool:
        return any(watch.spoiled for watch in self.watches.values())

    @property
    def only_listens(self) -> bool:
        """RESP2 cannot tell a reply from a message, so a subscriber may send few commands."""
        return self.protocol == 2 and bool(self.subscriptions)
