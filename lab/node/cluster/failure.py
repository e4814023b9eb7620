"""Failure detection: from one node's suspicion to the cluster's verdict.

PFAIL is private. A node sets it by its own timer, and hearing of it changes no flag.
FAIL is agreed. A node that suspects a peer, and holds fresh reports from a majority of the masters,
declares it and tells everyone, and they take its word.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lab.node.cluster import links
from lab.node.cluster.view import Peer, Report
from lab.protocol.events import Kind, Verdict, no, yes
from lab.protocol.messages import FAIL, FAILING, MYSELF, PFAIL, Failure, MessageType

if TYPE_CHECKING:
    from lab.node.node import Node

REPORT_LIFE_TIMEOUTS = 2
FAIL_HOLD_TIMEOUTS = 2


@dataclass(frozen=True, slots=True)
class Suspicion:
    """What a node knows when it asks whether a peer has failed."""

    i_suspect_it: bool
    i_am_master: bool
    reports: int  # from other masters, and not yet expired
    masters: int  # that own slots, the suspect included


def should_suspect(unanswered_ms: int, silent_ms: int, timeout_ms: int) -> Verdict:
    """Any message proves life, so a late pong alone is not enough."""
    waited_ms = min(unanswered_ms, silent_ms)
    if waited_ms > timeout_ms:
        return yes("ping_unanswered", waited_ms=waited_ms, timeout_ms=timeout_ms)
    return no("within_timeout", waited_ms=waited_ms, timeout_ms=timeout_ms)


def should_declare_fail(suspicion: Suspicion) -> Verdict:
    agreeing = suspicion.reports + suspicion.i_am_master
    needed = suspicion.masters // 2 + 1
    facts = {"agreeing": agreeing, "needed": needed, "masters": suspicion.masters}
    if not suspicion.i_suspect_it:
        return no("not_suspected", **facts)
    if agreeing < needed:
        return no("no_majority", **facts)
    return yes("majority", **facts)


def should_clear_fail(owns_slots: bool, failed_for_ms: int, timeout_ms: int) -> Verdict:
    """A master with slots stays FAIL for a while, so that an election under way can finish."""
    hold_ms = FAIL_HOLD_TIMEOUTS * timeout_ms
    if not owns_slots:
        return yes("no_slots")
    if failed_for_ms > hold_ms:
        return yes("not_replaced", failed_for_ms=failed_for_ms, hold_ms=hold_ms)
    return no("held", failed_for_ms=failed_for_ms, hold_ms=hold_ms)


def check_silence(node: Node, peer: Peer) -> None:
    """Called by cron for a peer with a ping outstanding."""
    if peer.flags & FAILING:
        return
    verdict = node.rules.should_suspect(
        node.now_ms - peer.ping_sent_ms, node.now_ms - peer.heard_ms, node.settings.node_timeout_ms
    )
    if not verdict:
        return
    peer.flags |= PFAIL
    peer.failure_cause = node.record(Kind.PFAIL, peer, verdict.reason, **verdict.facts)
    node.health.stale = node.bus.troubled = True
    if node.view.myself.is_master and node.view.size == 1:
        _declare_fail_if_agreed(node, peer)  # a lone master will never get a report


def add_report(node: Node, peer: Peer, reporter: Peer) -> None:
    if earlier := peer.reports.get(reporter):
        cause = earlier.cause
    else:
        cause = node.record(Kind.REPORT, peer, reporter=node.label(reporter))
    peer.reports = {**peer.reports, reporter: Report(node.now_ms, cause)}
    _declare_fail_if_agreed(node, peer)


def withdraw_report(node: Node, peer: Peer, reporter: Peer) -> None:
    report = peer.reports[reporter]
    peer.drop_report(reporter)
    node.record(Kind.REPORT_WITHDRAWN, peer, causes=[report.cause], reporter=node.label(reporter))


def unexpired_reports(node: Node, peer: Peer) -> dict[Peer, Report]:
    oldest_ms = node.now_ms - REPORT_LIFE_TIMEOUTS * node.settings.node_timeout_ms
    return {by: report for by, report in peer.reports.items() if report.at_ms >= oldest_ms}


def live_reports(node: Node, peer: Peer) -> Mapping[Peer, Report]:
    """Drops the expired ones for good."""
    peer.reports = unexpired_reports(node, peer)
    return peer.reports


def _declare_fail_if_agreed(node: Node, peer: Peer) -> None:
    if peer.has_failed:
        return
    reports = live_reports(node, peer)
    verdict = node.rules.should_declare_fail(
        Suspicion(
            bool(peer.flags & PFAIL), node.view.myself.is_master, len(reports), node.view.size
        )
    )
    if verdict:
        causes = [peer.failure_cause, *(report.cause for report in reports.values())]
        cause = node.record(Kind.FAIL, peer, verdict.reason, causes, **verdict.facts)
        _mark_failed(node, peer, cause)
        links.broadcast(node, links.compose(node, MessageType.FAIL, Failure(peer.id), cause))


def on_fail_message(node: Node, sender: Peer, failure: Failure, cause: int) -> None:
    peer = node.view.peers.get(failure.node_id)
    if peer and not peer.flags & (FAIL | MYSELF):
        learned = node.record(Kind.FAIL_LEARNED, peer, causes=[cause], teller=node.label(sender))
        _mark_failed(node, peer, learned)


def _mark_failed(node: Node, peer: Peer, cause: int) -> None:
    peer.flags = peer.flags & ~PFAIL | FAIL
    peer.failed_ms = node.now_ms
    peer.failure_cause = cause
    node.view_changed()


def on_pong_from_suspect(node: Node, peer: Peer) -> None:
    """Only the peer's own answer clears a flag. Other nodes' good opinion of it never does."""
    if peer.flags & PFAIL:
        cleared = node.record(Kind.PFAIL_CLEARED, peer)
    else:
        verdict = node.rules.should_clear_fail(
            peer.is_master and bool(peer.slots),
            node.now_ms - peer.failed_ms,
            node.settings.node_timeout_ms,
        )
        if not verdict:
            return
        cleared = node.record(Kind.FAIL_CLEARED, peer, verdict.reason, **verdict.facts)
    if peer.slots:
        node.health.relief_cause = cleared
    peer.flags &= ~FAILING
    peer.failure_cause = 0
    node.view_changed()
