"""The beliefs of all the nodes, side by side.

A row is an observer and a column is a node that it may know. Nothing here says who is right: a
star marks the minority, so it moves from the first to hear a rumour to the last.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from lab.clients.slot_cache import SlotCache
from lab.i18n import N_, _
from lab.sim.names import short_name
from lab.sim.world import World
from lab.topology.places import CLIENT
from lab.views.beliefs import UNKNOWN, Observer, observe, observe_client
from lab.views.examples import node_to_start
from lab.views.sheet import (
    BLANK,
    Cell,
    Sheet,
    Span,
    Tone,
    fits,
    folded,
    node_runs,
    node_span,
    prose,
    shortened,
    table,
)

Opinion = TypeVar("Opinion", bound=Hashable)

FULL_MATRIX_NODES = 10  # with more, quiet columns are left out and equal rows share a line
MAX_COLUMNS = 10
MAX_ALIKE = 3  # of more columns that tell the same story, one is shown
LABEL_WIDTH = 20
BRIEF = {"PFAIL": "P", "FAIL": "F"}  # where the whole words do not fit

# How each belief is written in a cell, its tone, and what it means.
STANDINGS: dict[str, tuple[str, Tone, str]] = {
    "master": ("M", "", N_("master")),
    "replica": ("R", "", N_("replica")),
    "pfail": ("PFAIL", "warn", N_("suspected")),
    "fail": ("FAIL", "bad", N_("agreed to have failed")),
    "noaddr": ("lost", "warn", N_("without an address")),
    "handshake": ("hs", "warn", N_("in handshake")),
    "unknown": ("?", "dim", N_("unknown")),
}


def usual(opinions: Iterable[Opinion]) -> Opinion | None:
    """The most common. A tie goes to the one that was met first."""
    return next((opinion for opinion, _count in Counter(opinions).most_common(1)), None)


class Matrix:
    def __init__(
        self, world: World, slot: int, caches: Mapping[str, SlotCache], selected: str = ""
    ) -> None:
        """`caches` are those of the smart clients, by the names that their rows will have."""
        self.world, self.slot = world, slot
        self.observers = [
            observe(world, name, server.node, slot)
            for name, server in world.servers.items()
            if server.node
        ]
        own = {server.node_id: name for name, server in world.servers.items() if server.node_id}
        known = {node_id: None for observer in self.observers for node_id in observer.beliefs}
        self.titles = {node_id: node_span(world, name) for node_id, name in own.items()}
        self.titles |= {i: self._stranger(i) for i in known if i not in own}
        self.columns = {
            node_id: [observer.beliefs.get(node_id, UNKNOWN) for observer in self.observers]
            for node_id in self.titles
        }
        self.usual = {node_id: usual(column) for node_id, column in self.columns.items()}
        self.disputed = [
            i for i, c in self.columns.items() if c.count(self.usual[i] or UNKNOWN) < len(c)
        ]
        self.recast = [  # those whose role is in dispute
            i for i in self.disputed if len({b for b in set(self.columns[i]) if b.is_well}) > 1
        ]
        self.usual_slot = usual(observer.slot for observer in self.observers)
        self.usual_state = usual(observer.state for observer in self.observers)
        self.is_folded = len(self.titles) > FULL_MATRIX_NODES
        self.shown = self._shown_columns(selected)
        self.clients = {name: observe_client(world, name, c, slot) for name, c in caches.items()}
        self.everyone = [*self.observers, *self.clients.values()]

    def _stranger(self, node_id: str) -> Span:
        """A dagger marks an id that no longer runs at its address."""
        if home := self.world.fleet.homes.get(node_id):
            return Span(short_name(self.world, home) + "†", "dim")
        return Span(short_name(self.world, node_id) if ":" in node_id else node_id[:6], "dim")

    def grid(self, width: int, *, is_crowded: bool = False) -> Sheet:
        """If it is crowded, as above ten nodes, equal rows share a line."""
        if not self.observers:
            advice = _("No node is running, so nobody believes anything. Try :start {node}.")
            return [prose(advice.format(node=node_to_start(self.world)))]
        shown, everyone = self.shown, self.everyone
        about_nodes = {o.name: [self._cell(o, node_id) for node_id in shown] for o in everyone}
        about_slot = {o.name: [self._slot_cell(o), self._state_cell(o)] for o in everyone}
        node_titles = [self.titles[node_id] for node_id in shown]
        slot_titles: list[Cell] = [_("slot {slot}").format(slot=self.slot), _("state")]
        fold = self.is_folded or is_crowded
        both = {name: about_nodes[name] + about_slot[name] for name in about_nodes}
        rows = self._table([*node_titles, *slot_titles], both, fold)
        if shown and not fits(rows, width):
            rows = self._narrow(node_titles, about_nodes, width, fold)
            rows += [BLANK, *self._table(slot_titles, about_slot, fold=True)]
        return folded(rows, width)

    def _narrow(
        self, titles: list[Span], cells: dict[str, list[Span]], width: int, fold: bool
    ) -> Sheet:
        """The titles give way first, then the words. After that, it is cut into two grids."""
        brief = {name: list(map(_brief, row)) for name, row in cells.items()}
        letters = [prose(", ".join(f"{short} = {word}" for word, short in BRIEF.items()), "dim")]
        for body, note in ((cells, []), (brief, letters)):
            for heads, key in ((titles, []), shortened(titles)):
                rows = self._table(
                    heads, body, fold, ends_only=fold and heads != titles and not key
                )
                if fits(rows, width) or len(titles) == 1:
                    return rows + key + note
        left, right = (
            self._narrow(
                titles[half], {name: row[half] for name, row in cells.items()}, width, fold
            )
            for half in (slice(len(titles) // 2), slice(len(titles) // 2, None))
        )
        return [*left, BLANK, *right]

    def notes(self) -> Sheet:
        """How to read the grid."""
        if not self.observers:
            return []
        rows = [BLANK, prose(self._legend(self.shown, self.everyone), "dim")]
        if hidden := len(self.titles) - len(self.shown):
            note = _("{count} nodes have no column. Those in dispute or in doubt get one first.")
            rows.append(prose(note.format(count=hidden), "dim"))
        return rows

    def _shown_columns(self, selected: str) -> list[str]:
        """Of a large cluster, the most telling first."""
        if not self.is_folded:
            return list(self.titles)
        troubled = [i for i, belief in self.usual.items() if belief and not belief.is_well]
        owners = {observer.slot.owner for observer in self.observers}
        rivals = [i for i, title in self.titles.items() if len(owners) > 1 and title.node in owners]
        alike: dict[tuple[str, ...], list[str]] = {}
        for node_id in self.disputed:
            doubts = tuple("" if b.is_well else b.standing for b in self.columns[node_id])
            alike.setdefault(doubts, []).append(node_id)
        doubted = [
            node_id
            for ids in sorted(alike.values(), key=len)
            for node_id in (ids if len(ids) <= MAX_ALIKE else ids[:1])
        ]
        reported = [i for observer in self.observers for i, n in observer.reports.items() if n]
        chosen = [i for i, title in self.titles.items() if selected and title.node == selected]
        reported = [node_id for node_id in reported if node_id not in self.disputed]
        ranked = chosen + troubled + rivals + self.recast + doubted + reported
        return list(dict.fromkeys(ranked))[:MAX_COLUMNS]

    def _cell(self, observer: Observer, node_id: str) -> Span:
        belief, common = observer.beliefs.get(node_id, UNKNOWN), self.usual[node_id] or UNKNOWN
        text, tone, _meaning = STANDINGS[belief.standing]
        if count := observer.reports.get(node_id):
            text, tone = f"{text}+{count}", "warn"
        if observer.name in self.clients:  # it knows the nodes that serve slots, and no others
            is_odd = belief is not UNKNOWN and belief.standing != common.standing
        else:
            is_odd = belief != common
        return _marked(text, tone, is_odd)

    def _slot_cell(self, observer: Observer) -> Span:
        owner, epoch = observer.slot
        text = short_name(self.world, owner) or _("nobody")
        text += ("" if epoch is None else f" e{epoch}") + observer.opening
        common = self.usual_slot or observer.slot
        is_odd = owner != common.owner or epoch not in (None, common.epoch)
        return _marked(text, "" if owner else "bad", is_odd)._replace(node=owner)

    def _state_cell(self, observer: Observer) -> Span:
        tone: Tone = "bad" if observer.state == "down" else ""
        return _marked(observer.state, tone, observer.state not in ("", self.usual_state))

    def _table(
        self,
        titles: Sequence[Cell],
        cells: dict[str, list[Span]],
        fold: bool,
        ends_only: bool = False,
    ) -> Sheet:
        groups: dict[object, list[str]] = {}
        for name in (*self.world.servers, *self.clients):
            server = self.world.servers.get(name)
            if server and not server.node and not fold:
                cells = cells | {name: [Span("✕", "dim")] * len(titles)}
            if name in cells:
                key = (tuple(cells[name]), server.state if server else name) if fold else name
                groups.setdefault(key, []).append(name)
        body = [[self._label(names, ends_only), *cells[names[0]]] for names in groups.values()]
        rows = table(["", *titles], body, gap=1)
        for row, names in zip(rows[1:], groups.values(), strict=True):
            row.hint = node_runs(self.world, names) if len(names) > 1 else ""
        return rows

    def _label(self, names: list[str], ends_only: bool) -> Span:
        named = node_runs(self.world, names).replace(", ", ",")
        if ends_only:  # as in the titles
            named = re.sub(r"(?<![^,-])[0-9]+([0-9]{2})(?![^,-])", r"\1", named)
        if len(names) > 1:
            counted = _("{count} nodes").format(count=len(names))
            return Span(named if len(named) <= LABEL_WIDTH else counted)
        server = self.world.servers.get(names[0])
        return Span(named + "❄" * bool(server and server.state == "frozen"), node=names[0])

    def _legend(self, shown: list[str], everyone: list[Observer]) -> str:
        present = {o.beliefs.get(i, UNKNOWN).standing for o in everyone for i in shown}
        parts = [
            f"{text} = {_(say)}" for key, (text, _t, say) in STANDINGS.items() if key in present
        ]
        states = {server.state for server in self.world.servers.values()}
        extras = {
            _("+N = reports held"): any(any(o.reports.values()) for o in everyone),
            _("→ = migrating to, ← = importing from"): any(o.opening for o in everyone),
            _("† = an earlier node at that address"): any(
                "†" in self.titles[i].text for i in shown
            ),
            _("✕ = stopped"): "stopped" in states and not self.is_folded,
            _("❄ = frozen"): "frozen" in states,
            _("app = a workload's slot cache"): any(name != CLIENT for name in self.clients),
            _("e = epoch"): True,
            _("* = differs from most"): True,
        }
        parts += [text for text, is_needed in extras.items() if is_needed]
        return _("A row is what one node believes. {legend}.").format(legend=", ".join(parts))


def _brief(cell: Span) -> Span:
    word = cell.text.rstrip("*+0123456789")
    return cell._replace(text=cell.text.replace(word, BRIEF.get(word, word)))


def _marked(text: str, tone: Tone, is_odd: bool) -> Span:
    return Span(text + "*", tone or "strong") if is_odd else Span(text, tone)
