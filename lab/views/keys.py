"""Where the keys are: by master, by slot and one by one, with both sides of an open migration.

It reads each node's own data, so it shows copies that the cluster would never serve. A stopped
node is shown with what its disk would give it.
"""

from __future__ import annotations

import heapq
import re
from collections.abc import Iterator
from itertools import islice

from lab.errors import LabError
from lab.explain import phrasing
from lab.explain.cells import clip
from lab.i18n import _
from lab.node.reading.reading import NodeReading
from lab.node.reading.shapes import KeysShape
from lab.node.store import patterns
from lab.node.store.values import TYPE_NAMES, String
from lab.protocol.display import printable, quote
from lab.protocol.quoting import unescape
from lab.protocol.replies import as_bytes
from lab.protocol.slots import SLOT_COUNT, hashed_span, key_slot
from lab.sim.names import short_name
from lab.sim.status import NodeStatus, status_of
from lab.sim.world import World
from lab.views.examples import node_to_start
from lab.views.sheet import (
    BLANK,
    Cell,
    Sheet,
    Span,
    bar,
    fits,
    folded,
    heading,
    left_out,
    node_span,
    prose,
    size_text,
    table,
)

SLOTS_LISTED = 3
OPEN_SLOTS_LISTED = 4
BAR_WIDTH = 8
ROOMY_WIDTH = 49  # a narrower sheet has no bars, and no word before a range of slots
MIN_KEY_WIDTH = 11
MAX_KEY_BYTES_TYPED = 200


def read_subject(world: World, word: str) -> bytes | int:
    r"""A key that exists, or else a slot's number, or else any key. `\xff` stands for a byte."""
    for key in (as_bytes(word), unescape(as_bytes(word))):
        if any(key in server.data.values for server in world.servers.values()):
            return key
    if not re.fullmatch(r"[0-9]+", word):
        return as_bytes(word)
    if len(word) > 5 or int(word) >= SLOT_COUNT:
        raise LabError(_("Slots run from 0 to 16383, and no key has that name."))
    return int(word)


def slot_of(subject: bytes | int) -> int:
    return subject if isinstance(subject, int) else key_slot(subject)


class Placement:
    def __init__(self, world: World, width: int, limit: int) -> None:
        self.world, self.width, self.limit = world, width, limit
        self._is_roomy = width >= ROOMY_WIDTH
        self.data = {name: server.data for name, server in world.servers.items()}
        statuses = [status_of(server) for server in world.servers.values()]
        self.shards: dict[str, list[NodeStatus]] = {
            status.address: [status] for status in statuses if status.role == "master"
        }
        for status in statuses:
            if status.role == "replica":
                head = status.master if status.master in self.shards else status.address
                self.shards.setdefault(head, []).append(status)
        self.nodes = {name: server.node for name, server in world.servers.items() if server.node}

    def sheet(self, word: str = "") -> Sheet:
        return folded(self._rows_for(word), self.width)

    def _rows_for(self, word: str) -> Sheet:
        if not self.data:
            advice = _("There are no nodes to hold keys. Try :start {node}.")
            return [prose(advice.format(node=node_to_start(self.world)))]
        if not word:
            return self._masters() + self._open_slots() + self._top_slots() + self._newest_keys()
        subject = read_subject(self.world, word)
        if isinstance(subject, int):
            in_slot = [db.keys_in_slot(subject) for db in self._sources()]
            return self._slot(subject) + self._keys(_("Its keys"), in_slot)
        if not re.search(r"[*?\[]", word) or any(subject in db.values for db in self.data.values()):
            return self.copies_of(subject)
        found = [patterns.select(subject, db.newest_first()) for db in self._sources()]
        pattern = clip(printable(word), 40)
        return self._keys(_("Keys that match {pattern}").format(pattern=pattern), found)[1:] or [
            prose(_("No key matches {pattern}.").format(pattern=pattern))
        ]

    def _masters(self) -> Sheet:
        most = max(map(len, self.data.values()))
        body: list[list[Cell]] = []
        for status in (status for shard in self.shards.values() for status in shard):
            name, is_master = status.address, status.role == "master"
            node, count = self.nodes.get(name), len(self.data[name])
            body.append(
                [
                    node_span(self.world, name, "" if is_master else "└ "),
                    f"{count:,}",
                    Span(
                        bar(count, most, BAR_WIDTH) if is_master and self._is_roomy else "",
                        node=name,
                    ),
                    f"{sum(self._commands(name).values()):,}" if node else "",
                    self._condition(status),
                ]
            )
        titles = [_("node"), _("keys"), "", _("served"), "" if self._is_roomy else _("slots")]
        rows = table(titles, body, right=(1, 3), gap=1)
        if not fits(rows[:1], self.width):
            rows[0].spans = rows[0].spans[:-1]
        return rows

    def _commands(self, name: str) -> dict[int, int]:
        return self.world.servers[name].commands_by_slot

    def _condition(self, status: NodeStatus) -> Span:
        if status.state != "running":
            return Span(_("frozen") if status.state == "frozen" else _("stopped"), "bad")
        node = self.nodes[status.address]
        if status.role == "master":
            slots = node.view.myself.slots
            if len(status.slots) == 1 and not self._is_roomy:
                return Span(str(slots), "dim")
            return Span(phrasing.slot_list(slots) if slots else _("no slots"), "dim")
        upstream, master = node.upstream, self.nodes.get(status.master)
        if not (upstream and upstream.in_sync and master):
            return Span(_("link down"), "bad")
        if (lag_bytes := master.stream.offset - status.offset) > 0:
            return Span(_("{size} behind").format(size=size_text(lag_bytes)), "warn")
        return Span(_("in sync"), "good")

    def _open_slots(self) -> Sheet:
        views = [node.view for node in self.nodes.values()]
        slots = sorted({slot for view in views for slot in (*view.migrating, *view.importing)})
        rows = [row for slot in slots[:OPEN_SLOTS_LISTED] for row in (BLANK, *self._slot(slot))]
        return rows + left_out(len(slots) - OPEN_SLOTS_LISTED)

    def _slot(self, slot: int) -> Sheet:
        body: list[list[Cell]] = []
        for shard in self.shards.values():
            parts = [self._part_in(slot, status) for status in shard]
            counts = [self.data[status.address].count_in_slot(slot) for status in shard]
            if any(parts) or any(counts):
                for status, part, count in zip(shard, parts, counts, strict=True):
                    node, is_master = self.nodes.get(status.address), status.role == "master"
                    role = part or (_("does not own it") if is_master else "")
                    body.append(
                        [
                            node_span(self.world, status.address, "" if is_master else "└ "),
                            f"{count:,}",
                            f"{self._commands(status.address).get(slot, 0):,}" if node else "",
                            role if role and status.state == "running" else self._condition(status),
                        ]
                    )
        title = prose(_("Slot {slot}").format(slot=slot), "strong")
        if not body:
            return [title, prose(_("No node claims it. Try CLUSTER ADDSLOTS."))]
        title.opens = str(slot)
        return [title, *table([_("node"), _("keys"), _("served"), ""], body, right=(1, 2), gap=1)]

    def _part_in(self, slot: int, status: NodeStatus) -> str:
        if node := self.nodes.get(status.address):
            if peer := node.view.migrating.get(slot):
                return _("migrating to {node}").format(
                    node=short_name(self.world, node.label(peer))
                )
            if peer := node.view.importing.get(slot):
                return _("importing from {node}").format(
                    node=short_name(self.world, node.label(peer))
                )
        return _("owner") if any(first <= slot <= last for first, last in status.slots) else ""

    def _top_slots(self) -> Sheet:
        masters = {name: node for name, node in self.nodes.items() if node.view.myself.flags.master}
        sizes = {name: _slot_sizes(node) for name, node in masters.items()}
        served = {name: self._commands(name) for name in self.nodes}
        rows: Sheet = []
        for title, unit, counts in (
            (_("Fullest slots"), _("keys"), sizes),
            (_("Busiest slots"), _("served"), served),
        ):
            top = _largest(counts)
            if top and _all_tie(counts, top[0][0]):
                tie = _("{title}: all tie, at {count:,} each")
                rows += [BLANK] * (not rows) + [prose(tie.format(title=title, count=top[0][0]))]
            elif top:
                body: list[list[Cell]] = [
                    [
                        str(slot),
                        f"{count:,}",
                        node_span(self.world, name),
                        self._example(name, slot),
                    ]
                    for count, slot, name in top
                ]
                titles = [_("slot"), unit, _("node"), _("for example")]
                listed = table(titles, body, right=(0, 1), gap=1 + self._is_roomy)
                for row, (_count, slot, _name) in zip(listed[1:], top, strict=True):
                    row.opens = str(slot)
                rows += heading(title) + listed
        return rows

    def _example(self, name: str, slot: int) -> str:
        return self._shown(next(self.data[name].keys_in_slot(slot), b"-"))

    def _sources(self) -> list[KeysShape]:
        """A replica that is level with its master has no other keys, so it need not be searched."""
        return [
            self.data[status.address]
            for shard in self.shards.values()
            for status in shard
            if status is shard[0]
            or status.offset != shard[0].offset
            or not self.data[shard[0].address]
        ]

    def _newest_keys(self) -> Sheet:
        newest = self._keys(_("Newest keys"), [db.newest_first() for db in self._sources()])
        return newest or [BLANK, prose(_("There are no keys yet. Try SET foo bar."))]

    def _keys(self, title: str, sources: list[Iterator[bytes]]) -> Sheet:
        """A fair share from each source."""
        taken = (enumerate(islice(source, self.limit + 1)) for source in sources)
        keys = list(dict.fromkeys(key for _turn, key in heapq.merge(*taken)))
        if not keys:
            return []
        body: list[list[Cell]] = []
        for key in keys[: self.limit]:
            holders = [
                s
                for shard in self.shards.values()
                for s in shard
                if key in self.data[s.address].values
            ]
            masters = [s.address for s in holders if s.role == "master"]
            replicas = [s.address for s in holders if s.role == "replica"]
            master = Span(self._listed(masters), node="".join(masters[:1]))
            body.append([self._shown(key), str(key_slot(key)), master, self._listed(replicas)])
        rows = table([_("key"), _("slot"), _("master"), _("replicas")], body, right=(1,), gap=1)
        for row, key in zip(rows[1:], keys, strict=False):
            row.opens = typed(key)
        if len(keys) > self.limit:
            rows.append(prose(_("… and more. Narrow it down with a pattern or a slot."), "dim"))
        return heading(title) + rows

    def copies_of(self, key: bytes) -> Sheet:
        start, end = hashed_span(key)
        if end - start < len(key):
            title = _("{key} is in slot {slot}, by its tag {tag}")
        else:
            title = _("{key} is in slot {slot}")
        slot = key_slot(key)
        facts = {"key": self._shown(key), "slot": slot, "tag": self._shown(key[start:end])}
        body: list[list[Cell]] = []
        for shard in self.shards.values():
            if self._part_in(slot, shard[0]) or any(
                key in self.data[s.address].values for s in shard
            ):
                for status in shard:
                    label = node_span(
                        self.world, status.address, "" if status.role == "master" else "└ "
                    )
                    body.append([label, self._copy(self.data[status.address], key)])
        rows = [prose(title.format(**facts), "strong"), *table([], body)]
        return [*rows, BLANK, *self._slot(slot)]

    def _copy(self, db: KeysShape, key: bytes) -> Span:
        value = db.values.get(key)
        if value is None:
            return Span(_("no such key"), "dim")
        if isinstance(value, String):
            text = f'"{self._shown(bytes(value)) if value else ""}"'
        else:
            text = _("{type} of {count}").format(type=TYPE_NAMES[type(value)], count=len(value))
        if key not in db.deadlines:
            return Span(text)
        if (left_ms := db.deadlines[key] - self.world.clock.now_ms) < 0:
            return Span(_("{value}, expired but not yet deleted").format(value=text), "warn")
        return Span(
            _("{value}, for {time} more").format(value=text, time=phrasing.duration(left_ms))
        )

    def _listed(self, names: list[str]) -> str:
        listed = phrasing.places(self.world, names) or "-"
        return listed if self._is_roomy else listed.replace(", ", ",")

    def _shown(self, key: bytes) -> str:
        width = max(self.width - 26, MIN_KEY_WIDTH)
        return clip(printable(key[: 8 * width]), width) or '""'


def _slot_sizes(node: NodeReading) -> dict[int, int]:
    return dict(zip(node.db.by_slot, map(len, node.db.by_slot.values()), strict=True))


def _all_tie(counts: dict[str, dict[int, int]], most: int) -> bool:
    """A few slots that are much used are worth listing, even if they are level."""
    return most == 1 or (
        sum(map(len, counts.values())) > SLOTS_LISTED
        and all(min(by_slot.values(), default=most) == most for by_slot in counts.values())
    )


def _largest(counts: dict[str, dict[int, int]]) -> list[tuple[int, int, str]]:
    """The top (count, slot, node), from each node's count by slot."""
    tops = (
        (by_slot[slot], slot, name)
        for name, by_slot in counts.items()
        for slot in heapq.nlargest(SLOTS_LISTED, by_slot, key=by_slot.__getitem__)
    )
    return heapq.nlargest(SLOTS_LISTED, tops, key=lambda top: top[0])


def typed(key: bytes) -> str:
    """What `read_subject` reads as this key. Empty if that is too long to type."""
    if len(key) > MAX_KEY_BYTES_TYPED:
        return ""
    text = printable(key)
    return (
        text
        if as_bytes(text) == key and text == text.strip()
        else quote(key)[1:-1].replace(" ", r"\x20")
    )
