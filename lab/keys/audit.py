"""The audit of a list of keys before a move to a cluster.

It reads each key once and keeps a count for each slot, so the spread and the hot slots are exact.
Tags and families can be as many as the keys, so past a limit only the commonest tags and a sample
of the families are kept, and the audit says so.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TextIO

from lab.errors import LabError
from lab.i18n import _
from lab.keys.key_list import KeyList, Sightings
from lab.keys.related_keys import MAX_KEY_BYTES, Family, FamilyFinder
from lab.protocol.slots import SLOT_COUNT, SlotSet, crc16, even_split, hashed_span
from lab.topology.shape import Topology

MAX_TAGS = 40_000
MAX_LISTED = 10
# A slot or tag is hot at this many times the mean of a slot, which chance does not reach.
HOT_FACTOR = 20
HOT_MINIMUM_KEYS = 10


class Master(NamedTuple):
    name: str
    slots: SlotSet


class Share(NamedTuple):
    master: Master
    keys: int


class HotSlot(NamedTuple):
    slot: int
    keys: int


class HotTag(NamedTuple):
    tag: bytes
    slot: int
    keys: int


@dataclass(frozen=True, slots=True)
class KeyAudit:
    keys: int
    tagged_keys: int
    spread: list[Share]
    hot_slots: list[HotSlot]
    hot_tags: list[HotTag]
    tags_are_exact: bool  # if not, a tag has at least the keys given
    empty_tags: Sightings
    unclosed_tags: Sightings
    families: list[Family]
    families_are_exact: bool
    skipped_lines: Sightings
    spaced_keys: Sightings

    @property
    def uncovered_keys(self) -> int:
        """Those in slots that no master owns."""
        return self.keys - sum(share.keys for share in self.spread)


def even_masters(count: int) -> list[Master]:
    if not 1 <= count <= SLOT_COUNT:
        raise LabError(_("A cluster has from 1 to 16384 masters, not {count}.").format(count=count))
    return [Master(f"master {number}", slots) for number, slots in enumerate(even_split(count), 1)]


def masters_of(topology: Topology) -> list[Master]:
    """The nodes that own slots, in the order of their slots."""
    owners = [Master(str(node.address), node.slots) for node in topology.nodes if node.slots]
    return sorted(owners, key=lambda master: next(master.slots.ranges()))


def audit_keys(file: TextIO, masters: Sequence[Master]) -> KeyAudit:
    key_list = KeyList(file)
    slot_keys = [0] * SLOT_COUNT
    tags = _TagCounter()
    families = FamilyFinder()
    for line, key in key_list:
        hashed = tags.hashed_part(key, line) if b"{" in key else key
        slot = crc16(hashed) % SLOT_COUNT
        slot_keys[slot] += 1
        if hashed is not key:
            tags.add(hashed, slot)
        families.add(key, slot)

    total = sum(slot_keys)
    hot = max(HOT_MINIMUM_KEYS, HOT_FACTOR * total / SLOT_COUNT)
    fullest = Counter(dict(enumerate(slot_keys))).most_common(MAX_LISTED)
    commonest = tags.counts.most_common(MAX_LISTED)
    return KeyAudit(
        keys=total,
        tagged_keys=tags.total,
        spread=[Share(each, sum(slot_keys[slot] for slot in each.slots)) for each in masters],
        hot_slots=[HotSlot(slot, keys) for slot, keys in fullest if keys >= hot],
        hot_tags=[HotTag(tag, slot, keys) for (tag, slot), keys in commonest if keys >= hot],
        tags_are_exact=tags.is_exact,
        empty_tags=tags.empty,
        unclosed_tags=tags.unclosed,
        families=families.split_families()[:MAX_LISTED],
        families_are_exact=families.one_in == 1,
        skipped_lines=key_list.skipped,
        spaced_keys=key_list.spaced,
    )


class _TagCounter:
    def __init__(self) -> None:
        self.counts: Counter[tuple[bytes, int]] = Counter()
        self.total = 0
        self.is_exact = True
        self.empty = Sightings()
        self.unclosed = Sightings()

    def hashed_part(self, key: bytes, line: int) -> bytes:
        """The tag of a key that has a `{`, or the key itself if the tag does not work."""
        start, end = hashed_span(key)
        if start:
            return key[start:end]
        is_empty = key.startswith(b"{}", key.index(b"{"))
        (self.empty if is_empty else self.unclosed).add(line, key)
        return key

    def add(self, tag: bytes, slot: int) -> None:
        self.total += 1
        name = tag[:MAX_KEY_BYTES], slot
        self.counts[name] = self.counts.get(name, 0) + 1
        if len(self.counts) > MAX_TAGS:
            self.counts = Counter(dict(self.counts.most_common(MAX_TAGS // 10)))
            self.is_exact = False
