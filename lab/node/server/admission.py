"""All that routing needs to know of a command. A transaction is routed as one, when EXEC comes."""

from __future__ import annotations

from collections.abc import Collection
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from lab.node.commands.arguments import CountedKeys
from lab.node.scripting.script import effective_flags
from lab.protocol.replies import Argv

if TYPE_CHECKING:
    from lab.node.node import Node
    from lab.node.server.client import Transaction
    from lab.node.server.command_table import Command


class Query(NamedTuple):
    name: str
    keys: Argv  # shard channels included, since they have slots too
    flags: Collection[str]
    stored_keys: Argv  # those to look for while their slot is being moved

    @property
    def has_shard_channels(self) -> bool:
        return len(self.stored_keys) < len(self.keys)


def of_command(node: Node, command: Command, argv: Argv) -> Query:
    keys, flags = command.keys_in(argv), effective_flags(node, command, argv)
    if command.keys.first and isinstance(command.find_keys, CountedKeys):
        keys = [*keys[1:], *keys[:1]]  # ZUNIONSTORE is routed by its first source
    return Query(command.name, keys, flags, () if "pubsub" in flags else keys)


def of_transaction(node: Node, transaction: Transaction) -> Query:
    parts = [of_command(node, *queued) for queued in transaction.queued]
    flags = {flag for part in parts for flag in part.flags} - {"asking", "stale"}
    if all("stale" in part.flags for part in parts):
        flags.add("stale")
    # Redis stops looking for keys once it has met a shard channel.
    searched = takewhile(lambda part: not part.has_shard_channels, parts)
    keys = [key for part in parts for key in part.keys]
    return Query("exec", keys, flags, [key for part in searched for key in part.keys])
