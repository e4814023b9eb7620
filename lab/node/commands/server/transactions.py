"""MULTI and EXEC. A transaction runs on one node, so all its keys must share a slot."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lab.node.server import execution
from lab.node.server.call import Call, CommandError, Waiter
from lab.node.server.client import Client, Transaction
from lab.node.server.command_table import ALL_KEYS, command
from lab.node.store.keyspace import Watch
from lab.protocol.replies import NO_ARRAY, OK, Reply

if TYPE_CHECKING:
    from lab.node.node import Node

FLAGS = "noscript loading stale fast allow_busy"


@command("MULTI", "Start a transaction.", arity=1, flags=FLAGS)
def multi(call: Call) -> Reply:
    if call.client.transaction:
        raise CommandError("ERR MULTI calls can not be nested")
    call.client.transaction = Transaction()
    return OK


@command("EXEC", "Run the queued commands.", arity=1, flags="noscript loading stale skip_slowlog")
def exec_(call: Call) -> Reply:
    node, client, transaction = call.node, call.client, call.client.transaction
    if transaction is None:
        raise CommandError("ERR EXEC without MULTI")
    spoiled = any(
        watch.spoiled or (call.db.is_expired(key) and not watch.was_expired)
        for key, watch in client.watches.items()
    )
    abandon(node, client)
    if transaction.doomed:
        raise CommandError("EXECABORT Transaction discarded because of previous errors.")
    if spoiled:
        return NO_ARRAY
    replies = [execution.execute(node, client, *queued) for queued in transaction.queued]
    return [reply for reply in replies if not isinstance(reply, Waiter)]


@command("DISCARD", "Drop the queued commands.", arity=1, flags=FLAGS)
def discard(call: Call) -> Reply:
    if call.client.transaction is None:
        raise CommandError("ERR DISCARD without MULTI")
    abandon(call.node, call.client)
    return OK


@command(
    "WATCH key [key ...]", "Make EXEC fail if a key changes.", arity=-2, flags=FLAGS, keys=ALL_KEYS
)
def watch(call: Call, *keys: bytes) -> Reply:
    if call.client.transaction:
        raise CommandError("ERR WATCH inside MULTI is not allowed")
    for key in keys:
        if key not in call.client.watches:
            call.client.watches[key] = Watch(call.db.is_expired(key))
            call.db.watches.setdefault(key, []).append(call.client.watches[key])
    return OK


@command("UNWATCH", "Stop watching keys.", arity=1, flags=FLAGS)
def unwatch(call: Call) -> Reply:
    _drop_watches(call.node, call.client)
    return OK


def abandon(node: Node, client: Client) -> None:
    client.transaction = None
    _drop_watches(node, client)


def _drop_watches(node: Node, client: Client) -> None:
    for key, mine in client.watches.items():
        node.db.watches[key].remove(mine)
        if not node.db.watches[key]:
            del node.db.watches[key]
    client.watches.clear()
