"""Finds keys that look related but fall in different slots.

Keys form a group when, braces aside, they are the same up to the end of their first id, as
`user:1001:cart` and `user:1001:profile` are. An id is a number, a UUID or a long run of hex
digits; a key with none, such as `user:ada:cart`, has its last part but one for an id. Groups
that differ only in the id form a family: `user:<id>`.

Memory is bounded by sampling. When too many groups are held, half are dropped by a hash of their
name, so a group that stays has had every one of its keys seen, in whatever order they came.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from zlib import crc32

MAX_GROUPS = 40_000
MAX_KEY_BYTES = 256
# More keys than this share a date or a tenant, not an owner. One tag would make them a hot slot.
MAX_GROUP_KEYS = 100

_ID = re.compile(
    rb"""(?=[0-9a-fA-F]) (?:
        (?<![0-9a-zA-Z]) (?: [0-9a-fA-F]{8,}+ (?:-[0-9a-fA-F]{4,12}+){0,4} | [0-9]++ )
        | [0-9]{3,}+   # user1000, but not v2
    ) (?![0-9a-zA-Z])""",
    re.VERBOSE,
)


@dataclass(slots=True)
class _Group:
    id_start: int
    is_named: bool
    slot: int
    first_key: bytes
    stray_key: bytes = b""  # the first in another slot
    keys: int = 1


@dataclass(slots=True)
class Family:
    prefix: bytes  # what comes before the id
    example: tuple[bytes, bytes]  # two keys of one group, in different slots
    tagged: tuple[bytes, bytes]  # the same two, with a tag that brings them together
    groups: int  # those of two keys or more
    split_groups: int


class FamilyFinder:
    def __init__(self) -> None:
        self._groups: dict[bytes, _Group] = {}
        self.one_in = 1  # the share of groups that are followed

    def add(self, key: bytes, slot: int) -> None:
        if len(key) > MAX_KEY_BYTES:
            return
        bare = key.translate(None, b"{}")
        if match := _ID.search(bare):
            start, end = match.span()
        else:
            end = bare.rfind(b":")
            start = bare.rfind(b":", 0, end) + 1
            if not 0 < start < end:
                return
        name = bare[:end]
        if crc32(name) % self.one_in:
            return
        group = self._groups.get(name)
        if group is None:
            self._groups[name] = _Group(start, match is None, slot, key)
            if len(self._groups) > MAX_GROUPS:
                self._thin_out()
        elif key != group.first_key:  # SCAN may give a key twice
            group.keys += 1
            if slot != group.slot and not group.stray_key:
                group.stray_key = key

    def _thin_out(self) -> None:
        self.one_in *= 2
        self._groups = {
            name: group for name, group in self._groups.items() if not crc32(name) % self.one_in
        }

    def split_families(self) -> list[Family]:
        """The worst first. Counts are estimates when `one_in` is above 1."""
        by_prefix: dict[bytes, list[tuple[bytes, _Group]]] = {}
        for name, group in self._groups.items():
            if 2 <= group.keys <= MAX_GROUP_KEYS:
                by_prefix.setdefault(name[: group.id_start], []).append((name, group))
        families = []
        for prefix, members in by_prefix.items():
            split = [(name, group) for name, group in members if group.stray_key]
            # A word is taken for an id only if another word stands in its place elsewhere.
            if not split or (len(members) == 1 and members[0][1].is_named):
                continue
            name, group = split[0]
            example = group.first_key, group.stray_key
            first, stray = (_with_tag(key, group.id_start, len(name)) for key in example)
            counts = len(members) * self.one_in, len(split) * self.one_in
            families.append(Family(prefix, example, (first, stray), *counts))
        return sorted(families, key=lambda family: (-family.split_groups, family.prefix))


def _with_tag(key: bytes, start: int, end: int) -> bytes:
    bare = key.translate(None, b"{}")
    return b"%b{%b}%b" % (bare[:start], bare[start:end], bare[end:])
