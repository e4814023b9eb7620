"""The types that a key can hold. A string is plain `bytes`.

Collections list their members in the order that Redis's compact encodings give: as they were
added, except that a set which has only ever held integers is in numeric order.
"""

import re
from bisect import bisect_left, insort
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Self, TypeAlias

_INTEGER = re.compile(rb"0|-?[1-9][0-9]{0,18}")


def as_integer(word: bytes) -> int | None:
    """The signed 64-bit integer that a word spells with no spaces, plus sign or leading zeros."""
    if _INTEGER.fullmatch(word) and -(2**63) <= (number := int(word)) < 2**63:
        return number
    return None


class List(deque[bytes]):
    pass


class Hash(dict[bytes, bytes]):
    pass


class Set(dict[bytes, None]):
    """A dict, because the order of a Python set of bytes differs from run to run.

    Grow it only with `add`, and list it with `members`.
    """

    def __init__(self, members: Iterable[bytes] = ()) -> None:
        self.is_numeric = True
        if isinstance(members, Set):
            self.is_numeric = members.is_numeric
            self.update(members)
        else:
            for member in members:
                self.add(member)

    @classmethod
    def in_order(cls, members: Iterable[bytes]) -> Self:
        """Made all at once, so that leading numbers are not sorted unless all are numbers."""
        made = cls()
        made.update(dict.fromkeys(members))
        made.is_numeric = all(as_integer(member) is not None for member in made)
        return made

    def add(self, member: bytes) -> bool:
        """Whether the member is new."""
        if member in self:
            return False
        if self.is_numeric and as_integer(member) is None:
            numbers = self.members()
            self.clear()
            self.update(dict.fromkeys(numbers))
            self.is_numeric = False
        self[member] = None
        return True

    def members(self) -> list[bytes]:
        return sorted(self, key=int) if self.is_numeric else list(self)


Entry: TypeAlias = tuple[float, bytes]


class SortedSet(dict[bytes, float]):
    """Each member's score, and the same again as `entries`, ordered by score and then by member.

    Change it only with `add` and `remove`, which keep the two in step.
    """

    def __init__(self, scores: Mapping[bytes, float] | None = None) -> None:
        # Adding zero turns -0 into 0, as a small sorted set does in Redis.
        super().__init__((member, score + 0.0) for member, score in (scores or {}).items())
        self.entries: list[Entry] = sorted((score, member) for member, score in self.items())

    def add(self, member: bytes, score: float) -> None:
        if member in self:
            del self.entries[self.rank(member)]
        self[member] = score + 0.0
        insort(self.entries, (self[member], member))

    def rank(self, member: bytes) -> int:
        return bisect_left(self.entries, (self[member], member))

    def remove(self, ranks: range) -> list[Entry]:
        """Take out a run of neighbours, and return them lowest first."""
        removed = self.entries[ranks.start : ranks.stop]
        del self.entries[ranks.start : ranks.stop]
        for _, member in removed:
            del self[member]
        return removed


Collection: TypeAlias = List | Hash | Set | SortedSet
Value: TypeAlias = bytes | Collection

TYPE_NAMES: dict[type, str] = {
    bytes: "string",
    List: "list",
    Hash: "hash",
    Set: "set",
    SortedSet: "zset",
}


def copy_of(value: Value) -> Value:
    """A value that shares nothing changeable with the original."""
    return value if isinstance(value, bytes) else type(value)(value)  # type: ignore[arg-type]
