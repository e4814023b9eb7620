"""Running a command that has been let in, and collecting what the replicas must be told."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lab.node.replication import master
from lab.node.server.call import Call, CommandError, Waiter
from lab.node.server.client import Client
from lab.node.server.command_table import Command, lookup
from lab.node.store.keyspace import Expired
from lab.protocol.replies import Argv, Error, Reply

if TYPE_CHECKING:
    from lab.node.node import Node


def prepare(node: Node) -> None:
    """Stop the clock for one command, transaction or script."""
    node.db.now_ms = node.now_ms
    node.db.touched.clear()
    may_delete = not node.replication.upstream and not node.writes_paused
    node.db.expired_policy = Expired.DELETE if may_delete else Expired.HIDE


def execute(
    node: Node, client: Client, command: Command, argv: Argv, may_block: bool = False
) -> Reply | Waiter:
    """Run one handler. EXEC and scripts call this for each command inside them."""
    assert command.handler, "a bare container fails the arity check"
    db, changes_before = node.db, node.db.changes
    call = Call(node, client, argv, db, may_block)
    try:
        reply: Reply | Waiter = command.handler(call, *argv[command.words :])
    except CommandError as error:
        reply = Error(str(error))
    if db.reaped:
        _note_reaped(node)
    if call.effects is not None:
        node.effects += call.effects
    elif db.changes != changes_before and "write" in command.flags:
        node.effects.append(argv)
    return reply


def commit(node: Node, client: Client, stamp: int | None = None) -> None:
    """Send the replicas, as one unit, everything that the command just run has changed."""
    if node.effects:
        effects, node.effects = node.effects, []
        master.propagate(node, effects, node.host.stamp_changes(client.socket, stamp))
        client.written_offset = node.replication.offset


def apply_from_master(node: Node, commands: Sequence[Argv]) -> None:
    node.db.now_ms, node.db.expired_policy = node.now_ms, Expired.KEEP
    for argv in commands:
        if command := lookup(argv):
            execute(node, node.master_client, command, argv)
    node.effects.clear()  # the chunk itself is what gets passed on


def expire_keys(node: Node) -> None:
    prepare(node)
    if node.db.expired_policy is Expired.DELETE:
        node.db.reap_expired()
        for key in node.db.reaped:
            master.propagate(node, [(b"DEL", key)])
        node.db.reaped.clear()


def _note_reaped(node: Node) -> None:
    node.effects += [(b"DEL", key) for key in node.db.reaped]
    node.db.reaped.clear()
