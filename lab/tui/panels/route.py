"""The last command's journey, or before there is one, what to try."""

from __future__ import annotations

from collections.abc import Iterator

from rich.text import Text
from textual.app import ComposeResult

from lab.clients.exchange import Exchange
from lab.console.history.session import Session
from lab.i18n import N_, _
from lab.protocol.display import format_reply, printable
from lab.protocol.replies import Error
from lab.sim.names import short_name
from lab.sim.world import World
from lab.tui.palette import ACCENT, ASKED, BAD, DOUBT, FAINT, GOOD, shard_colours
from lab.tui.panels.panel import Panel
from lab.tui.panels.tour import Stop, first_stop, next_stop
from lab.tui.widgets.text_log import Page, runs
from lab.views import route

MAX_KEYS = 8
MAX_KEY_BYTES = 60
ROOMY_ROWS = 9
HASHED = "bold reverse"
EMPTY_TRIES = {":start 7000": N_("start a node"), ":help": N_("list the verbs")}


class RoutePanel(Panel):
    NAME = "route"
    TITLE = N_("Route")
    HELP = N_(
        "How the last command found its node. The highlighted part of each key is hashed, and "
        "gives the slot. Each numbered line is a node that was asked, with its answer and its "
        "reason. MOVED ━▶ means for good, and ASK ╌▷ means for this command only."
    )

    def __init__(self) -> None:
        super().__init__()
        self.exchange: Exchange | None = None
        self.is_paused = True
        self.suggests = True  # not in a lesson, where a suggestion could spoil the step
        self._page = Page()
        self._latest: Exchange | None = None

    def compose(self) -> ComposeResult:
        yield self._page

    def show(self, session: Session, selected: str) -> None:
        self._keep_up(session.console.latest_exchange)
        world, exchange = session.world, self.exchange
        stop = next_stop(session) if self.suggests else None
        if exchange and exchange.sent_ms <= world.clock.now_ms:
            roomy = self.size.height >= ROOMY_ROWS and len(exchange.hops) <= 2
            self._page.hanging_indent = 2
            onward = (
                [*[Text()] * roomy, Text.assemble((_("Next:"), "bold"), " ", _invitation(stop))]
                if stop
                else []
            )
            self._page.show([*_journey(world, exchange, roomy), *onward])
        else:
            self._page.hanging_indent = 0
            welcome = _welcome(world, self.is_paused)
            waiting = Text(_("Your next command's route will be shown here."), FAINT)
            self._page.show(welcome if self.suggests else [waiting])

    def _keep_up(self, latest: Exchange | None) -> None:
        """After a move through the history, another command is the last one."""
        if latest is self._latest:
            return
        self._latest, shown = latest, self.exchange
        is_shown = shown and latest and (shown.argv, shown.sent_ms) == (latest.argv, latest.sent_ms)
        # The command before a lesson's first may be the one that set its trap.
        self.exchange = latest if self.suggests or is_shown else None


def _welcome(world: World, is_paused: bool) -> Iterator[Text]:
    if not world.servers:
        yield Text(_("Type a line below, or click one:"), "bold")
        yield Text()
        for line, purpose in EMPTY_TRIES.items():
            yield Text.assemble(runs(line, line, ACCENT), " " * (17 - len(line)), _(purpose))
        return
    yield Text(_("This is a Redis Cluster. Each node serves a share of the keys, or copies one."))
    yield Text()
    yield Text(_("Type this below, or click it:"), "bold")
    yield Text()
    yield _invitation(first_stop())
    yield Text()
    if is_paused:
        yield Text(_("Time is paused. Ctrl+G plays it."), FAINT)


def _invitation(stop: Stop) -> Text:
    button = runs(f" {stop.line} ", stop.line, f"bold reverse {ACCENT}")
    return Text.assemble(button, " ", stop.purpose)


def _journey(world: World, exchange: Exchange, roomy: bool) -> Iterator[Text]:
    keys, gap = route.keys_of(exchange.argv), [Text()] * roomy
    yield _command(exchange, keys)
    hashings = [route.hashing_of(key) for key in keys[:MAX_KEYS]]
    if len(hashings) == 1:
        yield from _arithmetic(hashings[0])
    else:
        for hashing in hashings:
            yield Text.assemble(_slot(hashing.slot), " ", _key(hashing))
    if len(keys) > MAX_KEYS:
        yield Text(_("… and {count} more keys").format(count=len(keys) - MAX_KEYS), FAINT)
    yield from gap

    colours = shard_colours(world)

    def node(address: str) -> Text:
        return Text(printable(short_name(world, address)), f"bold {colours.get(address, '')}")

    for number, leg in enumerate(route.legs_of(world, exchange), 1):
        line = Text.assemble((f"{number} ", FAINT), node(leg.node), " ")
        if leg.redirect:
            word = (
                (" ASK ", f"bold reverse {ASKED}")
                if leg.redirect.ask
                else ("MOVED", f"bold {DOUBT}")
            )
            arrow = (" ╌╌▷ ", ASKED) if leg.redirect.ask else (" ━━▶ ", DOUBT)
            yield Text.assemble(line, word, arrow, node(str(leg.redirect.address)))
        else:
            yield Text.assemble(line, _reply(leg))
        if leg.reason:
            yield Text("  " + leg.reason, FAINT)
    if exchange.waiting_on:
        yield Text.assemble("… ", node(str(exchange.waiting_on)), " ", (_("no reply yet"), DOUBT))
    elif exchange.hops[-1].answer.reason == "cross_slot" and route.is_cross_slot(keys):
        tagged = [route.hashing_of(key) for key in route.with_shared_tag(keys)[:MAX_KEYS]]
        yield Text(_("A shared tag gives them one slot:"))
        yield Text.assemble("  ", Text(" ").join(map(_key, tagged)))


def _command(exchange: Exchange, keys: list[bytes]) -> Text:
    name, *words = exchange.argv
    shown = [
        _key(route.hashing_of(word)) if word in keys else Text(_short(word))
        for word in words[: MAX_KEYS * 2]
    ]
    return Text(" ").join([Text(_short(name), "bold"), *shown])


def _arithmetic(hashing: route.Hashing) -> Iterator[Text]:
    crc = f"0x{hashing.crc:04X}"
    yield Text.assemble("CRC16(", (_short(hashing.hashed), "bold"), f") = {crc}")
    yield Text.assemble(f"{crc} mod 16384 = ", _slot(hashing.slot, 0))
    if hashing.has_tag:
        yield Text(_("Only the tag in braces is hashed."), FAINT)


def _slot(slot: int, width: int = 5) -> Text:
    return Text(_("slot {slot}").format(slot=str(slot).ljust(width)), "bold")


def _key(hashing: route.Hashing) -> Text:
    return Text.assemble(
        _short(hashing.before), (_short(hashing.hashed), HASHED), _short(hashing.after)
    )


def _reply(leg: route.Leg) -> Text:
    if isinstance(leg.reply, Error):
        text = leg.reply.text if leg.reply.code in ("Error:", "Could") else leg.reply.code
        return Text(printable(text), f"bold {BAD}")
    first, more, _rest = format_reply(leg.reply).partition("\n")
    return Text(first[:24] + " …" * bool(more or first[24:]), f"bold {GOOD}")


def _short(data: bytes) -> str:
    return printable(data[:MAX_KEY_BYTES]) + "…" * (len(data) > MAX_KEY_BYTES)
