"""What a command's handler is given, and the two ways in which it can decline to answer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lab.node.store.keyspace import Keyspace
from lab.protocol.replies import Argv, Reply

if TYPE_CHECKING:
    from lab.node.node import Node
    from lab.node.server.client import Client


class CommandError(Exception):
    """Raised by a handler, with the whole text of the error reply: `ERR syntax error`."""


@dataclass(slots=True)
class Call:
    """One command being run."""

    node: Node
    client: Client
    argv: Argv
    db: Keyspace  # `db.now_ms` is the Unix time, which stands still during a command
    may_block: bool  # false inside MULTI, scripts and the replication stream
    effects: list[Argv] | None = None

    def replicate_as(self, *commands: Argv) -> None:
        """Send replicas these commands instead, because this one depends on time or on chance."""
        self.effects = list(commands)


class Waiter(ABC):
    """Returned by a handler in place of a reply, to park this one client."""

    deadline_ms = 0  # Unix time at which to be polled even if nothing else happens; 0 for never

    @abstractmethod
    def poll(self, node: Node, client: Client) -> Reply | Waiter:
        """Called whenever the node has done something. Return `self` to go on waiting."""
