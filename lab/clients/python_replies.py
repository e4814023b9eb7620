"""A reply as users' code gets it: made only of the types that docs/api.md lists."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from lab.protocol.replies import Error, NoArray, Reply


class TupleLike(list[Reply]):
    """An array that a node made as a tuple, such as a member and its score.

    It is a list, as every array is. Programs also compare these with tuples and keep them in sets.
    """

    def __eq__(self, other: object) -> bool:
        return super().__eq__(list(other) if isinstance(other, tuple) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))


def to_python(reply: Reply) -> Reply:
    """Every list and dict is new, so that changing one cannot change a node."""
    match reply:
        case None | NoArray():
            return None
        case bytes() | str() | int() | float() | Error():
            return reply
        case Mapping():
            return {key: to_python(value) for key, value in reply.items()}
        case tuple():
            return TupleLike(map(to_python, reply))
        case list():
            kind: type[list[Any]] = type(reply)  # which says how redis-cli would print it
            return kind(map(to_python, reply))
    return list(map(to_python, reply))
