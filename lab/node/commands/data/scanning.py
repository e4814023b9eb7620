"""SCAN and its relatives for hashes, sets and sorted sets.

Names are visited in the order of their checksums, and a cursor is the checksum to go on from. So
a name that is there throughout is returned exactly once, whatever else is added or removed. As
in Redis, COUNT is only a hint, MATCH filters a page after it is chosen, and a collection small
enough for a compact encoding comes back whole.
"""

import heapq
import re
from collections.abc import Collection
from dataclasses import dataclass
from zlib import crc32

from lab.node.commands.arguments import SYNTAX_ERROR, integer, options
from lab.node.commands.data.typed_values import read
from lab.node.server.call import Call, CommandError
from lab.node.server.command_table import FIRST_KEY, command
from lab.node.store.patterns import selects
from lab.node.store.values import TYPE_NAMES, Hash, Set, SortedSet
from lab.protocol.doubles import format_double
from lab.protocol.replies import Argv, Reply, as_text

_CURSOR = re.compile(rb"(?:([+-]?)0*([0-9]{1,20}))?")
_CURSORS = 1 << 20
_MAX_PAGES = 256  # each page reads every name, so the pages of a huge collection grow
_COMPACT_HASH = _COMPACT_NUMBERS = 512
_COMPACT_SET = 128


@dataclass(slots=True)
class _Scan:
    cursor: int
    count: int = 10
    pattern: bytes = b"*"
    type_name: str | None = None

    def read_options(self, words: Argv, *allowed: bytes) -> None:
        for name, (word,) in options(words, dict.fromkeys((b"MATCH", b"COUNT", *allowed), 1)):
            if name == b"MATCH":
                self.pattern = word
            elif name == b"TYPE":
                self.type_name = as_text(word.lower())
            else:
                self.count = integer(word)
                if self.count < 1:
                    raise CommandError(SYNTAX_ERROR)

    def page(self, names: Collection[bytes], whole_up_to: int = 0) -> tuple[bytes, list[bytes]]:
        """The next cursor, and the names on this page that match."""
        following = 0
        if len(names) > whole_up_to:
            size = max(self.count, len(names) // _MAX_PAGES)
            places = [crc32(name) % _CURSORS for name in names]
            nearest = heapq.nsmallest(size + 1, (at for at in places if at >= self.cursor))
            following = nearest[size - 1] + 1 if len(nearest) > size else 0
            visited = range(self.cursor, following or _CURSORS)
            names = [name for name, at in zip(names, places, strict=True) if at in visited]
        return b"%d" % following, [name for name in names if selects(self.pattern, name)]


def _scan_from(cursor: bytes) -> _Scan:
    match = _CURSOR.fullmatch(cursor)
    if not match or int(match[2] or 0) >= 2**64:
        raise CommandError("ERR invalid cursor")
    return _Scan(int(b"".join(match.groups(b"0"))) % _CURSORS)


@command(
    "SCAN cursor [MATCH pattern] [COUNT count] [TYPE type]",
    "List this node's keys, a page at a time.",
    arity=-2,
    flags="readonly",
)
def scan(call: Call, cursor: bytes, *words: bytes) -> Reply:
    request = _scan_from(cursor)
    request.read_options(words, b"TYPE")
    following, keys = request.page(call.db.values)
    found = ((key, value) for key in keys if (value := call.db.get(key)) is not None)
    wanted = [key for key, value in found if request.type_name in (None, TYPE_NAMES[type(value)])]
    return [following, wanted]


def _page(
    request: _Scan, words: Argv, names: Collection[bytes], whole_up_to: int
) -> tuple[bytes, list[bytes]]:
    if names:  # for a missing key, Redis does not look at the options
        request.read_options(words)
    return request.page(names, whole_up_to)


@command(
    "HSCAN key cursor [MATCH pattern] [COUNT count]",
    "List a hash's fields and values, a page at a time.",
    arity=-3,
    flags="readonly",
    keys=FIRST_KEY,
)
def hscan(call: Call, key: bytes, cursor: bytes, *words: bytes) -> Reply:
    request, fields = _scan_from(cursor), read(call, key, Hash)
    following, names = _page(request, words, fields, _COMPACT_HASH)
    return [following, [word for name in names for word in (name, fields[name])]]


@command(
    "SSCAN key cursor [MATCH pattern] [COUNT count]",
    "List a set's members, a page at a time.",
    arity=-3,
    flags="readonly",
    keys=FIRST_KEY,
)
def sscan(call: Call, key: bytes, cursor: bytes, *words: bytes) -> Reply:
    request, members = _scan_from(cursor), read(call, key, Set)
    whole_up_to = _COMPACT_NUMBERS if members.is_numeric else _COMPACT_SET
    return list(_page(request, words, members.members(), whole_up_to))


@command(
    "ZSCAN key cursor [MATCH pattern] [COUNT count]",
    "List a sorted set's members and scores, a page at a time.",
    arity=-3,
    flags="readonly",
    keys=FIRST_KEY,
)
def zscan(call: Call, key: bytes, cursor: bytes, *words: bytes) -> Reply:
    request, scores = _scan_from(cursor), read(call, key, SortedSet)
    members = [member for _, member in scores.entries]
    following, names = _page(request, words, members, _COMPACT_SET)
    return [following, [word for name in names for word in (name, format_double(scores[name]))]]
