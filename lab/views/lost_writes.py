"""The keys that have lost acknowledged writes: all of them, or one with its cause."""

from __future__ import annotations

import re

from lab.explain import phrasing
from lab.explain.cells import clip
from lab.explain.sentences import sentence
from lab.i18n import _
from lab.node.store import patterns
from lab.protocol.display import printable
from lab.protocol.events import Event, Kind
from lab.protocol.quoting import unescape
from lab.protocol.replies import as_bytes
from lab.protocol.slots import key_slot
from lab.sim.world import World
from lab.views.keys import Placement, typed
from lab.views.sheet import BLANK, Row, Sheet, folded, prose, table

EVERY_KEY = "*"
OTHER_COLUMNS_WIDTH = 21
MIN_KEY_WIDTH = 11


def loss_row(world: World, event: Event) -> Row:
    text = f"{phrasing.moment(event.at_ms)}  {sentence(world, event)}"
    row = prose(text, "good" if event.kind is Kind.WRITES_RECOVERED else "bad")
    row.indent, row.runs = 2, f":why #{event.id}"
    return row


def lost_sheet(world: World, words: str, width: int, limit: int) -> Sheet:
    """The words are a key, or a pattern. `+200` after a pattern skips so many of its keys."""
    lost = world.ledger.lost_keys()
    for key in (as_bytes(words), unescape(as_bytes(words))):
        if key in lost and words != EVERY_KEY:
            return _one_key(world, key, lost[key], width)
    paged = re.fullmatch(r"(.*) \+([0-9]{1,9})", words)
    pattern, skipped = (paged[1], int(paged[2])) if paged else (words, 0)
    keys = sorted(patterns.select(as_bytes(pattern), lost), key=lambda key: (len(key), key))
    if not (page := keys[skipped : skipped + limit]):
        nothing = _("No key that matches {pattern} has lost a write.")
        return [prose(nothing.format(pattern=clip(printable(words), 40)))]
    title = _("{writes} lost, from {keys}").format(
        writes=phrasing.write_count(sum(lost[key] for key in keys)),
        keys=phrasing.key_count(len(keys)),
    )
    rows = [prose(title, "strong"), *_listed(world, {key: lost[key] for key in page}, width)]
    if (more := len(keys) - skipped - limit) > 0:
        onward = f"{pattern} +{skipped + limit}"
        text = _("… and {count} more, which :ledger {words} lists")
        rows.append(prose(text.format(count=more, words=printable(onward)), "dim"))
        rows[-1].opens = onward
    return rows


def _listed(world: World, lost: dict[bytes, int], width: int) -> Sheet:
    room = max(width - OTHER_COLUMNS_WIDTH, MIN_KEY_WIDTH)
    body = [
        [
            clip(printable(key[: 8 * room]), room) or '""',
            str(key_slot(key)),
            f"{count:,}",
            phrasing.moment(loss.at_ms) if (loss := world.ledger.loss_of(key)) else "",
        ]
        for key, count in lost.items()
    ]
    rows = table([_("key"), _("slot"), _("lost"), _("time")], body, right=(1, 2, 3), gap=1)
    for row, key in zip(rows[1:], lost, strict=True):
        row.opens = r"\x2a" if key == EVERY_KEY.encode() else typed(key)
        if not row.opens and (loss := world.ledger.loss_of(key)):
            row.runs = f":why #{loss.id}"
    return folded(rows, width)


def _one_key(world: World, key: bytes, count: int, width: int) -> Sheet:
    title = _("{key} has lost {writes}").format(
        key=phrasing.key_name(key), writes=phrasing.write_count(count)
    )
    rows = [prose(title, "strong")]
    if loss := world.ledger.loss_of(key):
        ask = prose(_("For the cause: {line}").format(line=f":why #{loss.id}"), "dim")
        ask.runs = f":why #{loss.id}"
        rows += [loss_row(world, loss), ask]
    return [*rows, BLANK, *folded(Placement(world, width, 0).copies_of(key), width)]
