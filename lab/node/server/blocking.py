"""Commands that park their client while the node goes on serving the others."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from lab.node.cluster import routing
from lab.node.server import execution
from lab.node.server.admission import of_command
from lab.node.server.call import Waiter
from lab.node.server.client import Client
from lab.node.server.command_table import lookup
from lab.node.store.values import List, SortedSet
from lab.protocol.replies import Argv, Error, Reply
from lab.protocol.slots import key_slot

if TYPE_CHECKING:
    from lab.node.node import Node


def dismiss(client: Client) -> Error:
    """For a client that was parked on a master which has become a replica."""
    client.closing = True
    return Error(
        "UNBLOCKED force unblock from blocking operation, "
        "instance state changed (master -> replica?)"
    )


@dataclass
class BlockedOnKeys(Waiter):
    """BLPOP and its kin: run the command again when one of its keys appears."""

    argv: Argv
    keys: Argv
    deadline_ms: int = 0
    timeout_reply: Reply = None

    def poll(self, node: Node, client: Client) -> Reply | Waiter:
        if node.replication.upstream:
            return dismiss(client)
        if node.settings.cluster_enabled and (error := self._no_longer_served(node)):
            return error
        if not node.writes_paused and self._is_ready(node):
            outcome = self._run_again(node, client)
            if not isinstance(outcome, Waiter):
                return outcome
        return self.timeout_reply if 0 < self.deadline_ms <= node.now_ms else self

    def _is_ready(self, node: Node) -> bool:
        """A key of another type does not wake the client."""
        awaited = SortedSet if self.argv[0].lower().startswith(b"bz") else List
        return any(node.db.holds(k) and isinstance(node.db.values[k], awaited) for k in self.keys)

    def _run_again(self, node: Node, client: Client) -> Reply | Waiter:
        """The command must pass the checks again, since things may have changed meanwhile."""
        command = lookup(self.argv)
        assert command
        route = routing.admit(node, client, of_command(node, command, self.argv))
        return route.error or execution.execute(node, client, command, self.argv, may_block=True)

    def _no_longer_served(self, node: Node) -> Error | None:
        slot = key_slot(self.keys[0])
        owner = node.view.owner_of(slot)
        if not node.health.ok:
            return routing.DOWN
        if owner is node.view.myself or slot in node.view.importing:
            return None
        return routing.redirect(node, "MOVED", slot, owner).error if owner else routing.UNSERVED


@dataclass
class AwaitingReplicas(Waiter):
    """WAIT. It reports how many replicas have the writes, and undoes nothing if too few do."""

    wanted: int
    offset: int
    deadline_ms: int = 0

    def acknowledged(self, node: Node) -> int:
        replicas = node.replication.replicas.values()
        return sum(replica.online and replica.acked_offset >= self.offset for replica in replicas)

    def poll(self, node: Node, client: Client) -> Reply | Waiter:
        if node.replication.upstream:
            return dismiss(client)
        count = self.acknowledged(node)
        return count if count >= self.wanted or 0 < self.deadline_ms <= node.now_ms else self
