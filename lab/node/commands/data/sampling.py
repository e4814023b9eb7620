"""Random members, drawn from the node's seeded generator.

A positive count asks for that many different members. A negative one allows repeats.
"""

from collections.abc import Sequence
from typing import TypeVar

from lab.node.commands.arguments import MAX_INTEGER, at_most_one, integer_between, keyword
from lab.node.errors import CommandError
from lab.node.server.execution import Call
from lab.protocol.replies import Argv

# Redis streams a reply of any length. Here it would have to fit in the one process's memory.
MAX_REPEATED_DRAWS = 1_000_000

_OUT_OF_RANGE = "ERR value is out of range"

Item = TypeVar("Item")


def _below(call: Call, limit: int) -> int:
    return int(call.server.rng.random() * limit)


def pick(call: Call, items: Sequence[Item]) -> Item | None:
    return items[_below(call, len(items))] if items else None


def sample(call: Call, items: Sequence[Item], count: int) -> list[Item]:
    if not items or count >= len(items):
        return list(items)
    if count < -MAX_REPEATED_DRAWS:
        raise CommandError(_OUT_OF_RANGE)
    if count < 0:
        return [items[_below(call, len(items))] for _ in range(-count)]
    # Floyd's sampling: one draw for each member chosen, however many there are to choose from.
    chosen: set[int] = set()
    for newest in range(len(items) - count, len(items)):
        index = _below(call, newest + 1)
        chosen.add(newest if index in chosen else index)
    return [items[index] for index in sorted(chosen)]


def sample_size(word: bytes) -> int:
    return integer_between(word, -MAX_INTEGER)


def sample_request(words: Argv, option: bytes) -> tuple[int, bool]:
    """Reads `count [option]`, where the option asks for a value beside each member."""
    count, extra = sample_size(words[0]), at_most_one(words[1:])
    if extra is not None and keyword(extra, option) and abs(count) > MAX_INTEGER // 2:
        raise CommandError(_OUT_OF_RANGE)
    return count, extra is not None
