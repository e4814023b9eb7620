"""The write ledger, as text."""

from __future__ import annotations

from lab.console.console import Console
from lab.console.verbs.verb import Scope, verb
from lab.explain import phrasing
from lab.explain.sentences import sentence
from lab.i18n import N_, _
from lab.protocol.display import printable
from lab.views.sheet import CONSOLE_WIDTH, plain

LOSSES_SHOWN = 8
KEY_CHARS = 30
KEYS_PRINTED = 1000


@verb(
    ":ledger [KEY|PATTERN]",
    N_("Count the acknowledged writes, and say where any were lost."),
    Scope.LOOKS,
)
def ledger(console: Console, *words: str) -> str:
    world, book = console.world, console.world.ledger
    if words:
        from lab.views.lost_writes import lost_sheet  # `lab run` must start quickly

        return plain(lost_sheet(world, " ".join(words), CONSOLE_WIDTH, KEYS_PRINTED))
    lines = [
        _(
            "Writes acknowledged: {acknowledged}. Lost: {lost}. Not yet on a replica: {risk}."
        ).format(acknowledged=book.acknowledged, lost=book.lost, risk=book.unreplicated())
    ]
    losses = list(book.losses)[-LOSSES_SHOWN:]
    if len(book.losses) > LOSSES_SHOWN:
        lines.append("…")
    for label, event in zip(phrasing.labels(losses) if losses else [], losses, strict=True):
        lines += phrasing.wrap(sentence(world, event), label)
        if event.facts["keys"] > 1:
            keys = [printable(key[:KEY_CHARS]) for key in event.facts["examples"]]
            more = ["…"] * (event.facts["keys"] > len(keys))
            lines += phrasing.wrap(", ".join(keys + more), " " * len(label))
    unnamed = any(event.facts["keys"] > len(event.facts["examples"]) for event in losses)
    if book.lost and (unnamed or len(book.losses) > LOSSES_SHOWN):
        lines.append(_(":ledger * lists every key that has lost a write."))
    return "\n".join(lines)


VERBS = (ledger,)
