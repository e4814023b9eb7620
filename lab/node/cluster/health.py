"""Whether this node thinks that the cluster is up. Each node decides for itself.

It is down when a slot has no working owner, or when this node cannot reach a majority of the
masters. A master is slow to come back, so that it first hears if it has been replaced.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from lab.node.cluster.view import View
from lab.protocol.events import Kind, Verdict, no, yes
from lab.protocol.messages import FAILING
from lab.protocol.slots import ALL_SLOTS

if TYPE_CHECKING:
    from lab.node.node import Node

BOOT_DELAY_MS = 2000
MIN_REJOIN_DELAY_MS = 500
MAX_REJOIN_DELAY_MS = 5000


@dataclass(slots=True)
class Health:
    ok: bool = False
    stale: bool = False  # something changed, so look again before the next message
    verdict: Verdict = field(default_factory=lambda: no("booting"))
    cause: int = 0
    vacancy_cause: int = 0  # the event that last left slots with no owner
    relief_cause: int = 0  # the last event, other than a claim, that could end an outage
    first_checked_ms: int = 0
    in_minority_ms: int = 0  # when last seen


def is_cluster_up(view: View, require_full_coverage: bool) -> Verdict:
    masters = [owner for owner in view.owners if owner.is_master]
    reachable = sum(not master.flags & FAILING for master in masters)
    needed = len(masters) // 2 + 1
    majority = {"reachable": reachable, "needed": needed, "masters": len(masters)}
    if reachable < needed:
        return no("minority" if masters else "no_masters", **majority)
    if require_full_coverage:
        if unassigned := ALL_SLOTS - view.assigned:
            return no("slots_unassigned", slots=unassigned)
        for owner in view.owners:
            if owner.has_failed:
                return no("owner_failed", slots=owner.slots)
    return yes("healthy", **majority)


def check(node: Node) -> None:
    health, view = node.health, node.view
    health.stale = False
    health.first_checked_ms = health.first_checked_ms or node.now_ms
    recovering_master = view.myself.is_master and not health.ok
    if recovering_master and node.now_ms < (ready_ms := health.first_checked_ms + BOOT_DELAY_MS):
        _conclude(node, no("booting", ready_in_ms=ready_ms - node.now_ms))
        return

    view.size = sum(owner.is_master for owner in view.owners)
    verdict = node.rules.is_cluster_up(view, node.settings.require_full_coverage)
    if verdict.reason in ("minority", "no_masters"):
        health.in_minority_ms = node.now_ms
    if verdict and recovering_master:
        delay_ms = min(max(node.settings.node_timeout_ms, MIN_REJOIN_DELAY_MS), MAX_REJOIN_DELAY_MS)
        if node.now_ms < (ready_ms := health.in_minority_ms + delay_ms):
            verdict = no("rejoining", ready_in_ms=ready_ms - node.now_ms, delay_ms=delay_ms)
    _conclude(node, verdict)


def _conclude(node: Node, verdict: Verdict) -> None:
    health, owners = node.health, node.view.owners
    previous, health.verdict, health.ok = health.verdict, verdict, verdict.granted
    if verdict and not previous:
        latest = max([health.relief_cause, *(owner.claim_cause for owner in owners)])
        causes = [latest] if latest >= health.cause else []
        health.cause = node.record(Kind.CLUSTER_OK, None, verdict.reason, causes, **verdict.facts)
    elif previous and not verdict:
        failing = [owner for owner in owners if owner.flags & FAILING]
        blamed = next((owner for owner in failing if owner.has_failed), None)
        causes = [owner.failure_cause for owner in failing]
        if verdict.reason in ("slots_unassigned", "no_masters"):
            blamed, causes = None, [health.vacancy_cause]
        elif verdict.reason == "owner_failed":
            causes = [owner.failure_cause for owner in failing if owner.has_failed]
        health.cause = node.record(
            Kind.CLUSTER_DOWN, blamed, verdict.reason, causes, **verdict.facts
        )
