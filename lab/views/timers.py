"""The countdowns that a node is running, worked out from its own state.

A node keeps no timers as such. It compares stored times with the clock ten times a second, so it
acts up to 100 ms after a countdown here has reached zero.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from lab.explain import phrasing
from lab.i18n import N_, _
from lab.node.cluster import election, failure, manual_failover
from lab.node.cluster.steps import cron
from lab.node.cluster.view import Peer
from lab.node.node import Node
from lab.protocol.messages import FAILING, HANDSHAKE, MYSELF, NOADDR
from lab.sim.names import short_name
from lab.sim.server import Server
from lab.sim.world import World
from lab.views.sheet import Cell, Sheet, Span, bar, fits, left_out, node_span, table, trim

# A healthy ping is answered within a few milliseconds, and is not worth a countdown.
ROUTINE_PING_MS = 100
BAR_WIDTH = 5

TimerKind = Literal["manual", "election", "voting", "retry", "ping", "next_ping", "hold", "report"]

# In order of interest: a short label, and what happens at zero.
WORDS: dict[TimerKind, tuple[str, str]] = {
    "manual": (N_("failover deadline"), N_("gives up the manual failover")),
    "election": (N_("election delay"), N_("asks for votes to replace {subject}")),
    "voting": (N_("voting ends"), N_("stops counting votes")),
    "retry": (N_("election retry"), N_("tries again to replace {subject}")),
    "ping": (N_("ping timeout"), N_("marks {subject} PFAIL")),
    "next_ping": (N_("next ping"), N_("pings {subject}, whose link is down")),
    "hold": (N_("FAIL hold"), N_("may clear FAIL on {subject}")),
    "report": (N_("report expiry"), N_("drops {reporter}'s report on {subject}")),
}
_RANKS = {kind: rank for rank, kind in enumerate(WORDS)}


class Timer(NamedTuple):
    node: str  # addresses, as in events
    kind: TimerKind
    subject: str
    left_ms: int
    total_ms: int
    reporter: str = ""

    @property
    def label(self) -> str:
        return _(WORDS[self.kind][0])


def timers_of(world: World, server: Server) -> list[Timer]:
    """The most telling first. A node that is stopped or frozen has none."""
    node = server.node
    if node is None or server.state != "running":
        return []
    now_ms = world.clock.now_ms
    timers = [
        Timer(
            server.name,
            due.kind,
            node.label(due.subject) if due.subject else "",
            min(max(due.ends_ms - now_ms, 0), due.total_ms),
            due.total_ms,
            node.label(due.reporter) if due.reporter else "",
        )
        for due in (*_failover_deadlines(node, now_ms), *_peer_deadlines(node, now_ms))
    ]
    return sorted(timers, key=urgency)


def urgency(timer: Timer) -> tuple[int, int]:
    return _RANKS[timer.kind], timer.left_ms


def consequence(world: World, timer: Timer) -> str:
    """What the node does at zero, if nothing happens first."""
    return _(WORDS[timer.kind][1]).format(
        subject=short_name(world, timer.subject), reporter=short_name(world, timer.reporter)
    )


class _Deadline(NamedTuple):
    kind: TimerKind
    subject: Peer | None
    ends_ms: int  # Unix time
    total_ms: int
    reporter: Peer | None = None


def _failover_deadlines(node: Node, now_ms: int) -> Iterator[_Deadline]:
    master, attempt = node.view.myself.master, node.election
    if manual := node.manual:
        subject = manual.replica or master
        yield _Deadline("manual", subject, manual.ends_ms, manual_failover.DEADLINE_MS)
    window_ms = election.voting_window_ms(node.settings.node_timeout_ms)
    match attempt.obstacle.reason if master and attempt.obstacle is not None else "":
        case "waiting_for_delay":
            longest_ms = node.rules.election_delay_ms(attempt.rank, 1.0)
            total_ms = max(longest_ms, attempt.starts_ms - now_ms, 1)
            yield _Deadline("election", master, attempt.starts_ms, total_ms)
        case "waiting_for_votes":
            yield _Deadline("voting", master, attempt.starts_ms + window_ms, window_ms)
        case "expired":
            yield _Deadline("retry", master, attempt.starts_ms + 2 * window_ms, window_ms)


def _peer_deadlines(node: Node, now_ms: int) -> Iterator[_Deadline]:
    timeout_ms = node.settings.node_timeout_ms
    life_ms = failure.REPORT_LIFE_TIMEOUTS * timeout_ms
    hold_ms = failure.FAIL_HOLD_TIMEOUTS * timeout_ms
    for peer in node.view.roster:
        if peer.flags & (FAILING | MYSELF | HANDSHAKE | NOADDR):
            # The hold matters only for a master that is answering again.
            if peer.has_failed and peer.slots and peer.failed_ms < peer.pong_ms:
                yield _Deadline("hold", peer, peer.failed_ms + hold_ms, hold_ms)
        elif peer.ping_sent_ms:
            quiet_since_ms = max(peer.ping_sent_ms, peer.heard_ms)
            if now_ms - peer.ping_sent_ms >= ROUTINE_PING_MS or not peer.inbound_link:
                yield _Deadline("ping", peer, quiet_since_ms + timeout_ms, timeout_ms)
        elif not peer.inbound_link and peer.pong_ms:
            interval_ms = max(cron.ping_interval_ms(node), 1)
            yield _Deadline("next_ping", peer, peer.pong_ms + interval_ms, interval_ms)
        if peer.reports and not peer.has_failed:  # after FAIL, no report counts for anything
            for reporter, report in peer.reports.items():
                if report.at_ms + life_ms >= now_ms:
                    yield _Deadline("report", peer, report.at_ms + life_ms, life_ms, reporter)


def timer_sheet(world: World, servers: Iterable[Server], width: int, limit: int) -> Sheet:
    """Empty if nothing is counting down. For lack of room the labels go, and then the bars."""
    timers = sorted((t for server in servers for t in timers_of(world, server)), key=urgency)
    body: list[list[Cell]] = [
        [
            Span(bar(timer.left_ms, timer.total_ms, BAR_WIDTH), "warn"),
            Span(_when(timer), "strong"),
            node_span(world, timer.node),
            consequence(world, timer),
            Span(f"({timer.label}, {phrasing.duration(timer.total_ms)})", "dim"),
        ]
        for timer in timers[:limit]
    ]
    rows = table([], body, right=(1,), gap=1)
    if not fits(rows, width):
        for row in rows:
            row.spans, row.hint = row.spans[:-1], row.spans[-1].text.strip("( )")
    if not fits(rows, width):
        for row in rows:
            row.spans = row.spans[1:]
            trim(row, width)
    return rows + left_out(len(timers) - limit)


def _when(timer: Timer) -> str:
    return (
        _("in {time}").format(time=phrasing.duration(timer.left_ms)) if timer.left_ms else _("now")
    )
