"""CLUSTER FAILOVER: swapping a master and its replica on purpose.

The plain form loses nothing. The master holds its clients' writes and names its offset, the
replica catches up to exactly that, and only then stands for election. FORCE leaves the master out
of it. TAKEOVER leaves the voters out too.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from lab.node.cluster import election, epochs, gossip, links, roles
from lab.node.cluster.view import Peer
from lab.protocol.events import Kind
from lab.protocol.messages import MessageType

if TYPE_CHECKING:
    from lab.node.node import Node

DEADLINE_MS = 5000


@dataclass(slots=True)
class ManualFailover:
    ends_ms: int
    cause: int
    replica: Peer | None = None  # set on the master, whose writes are paused meanwhile
    master_offset: int | None = None  # set on the replica, once the master has paused
    may_start: bool = False


def request(node: Node, master: Peer, mode: str) -> None:
    """`mode` is plain, force or takeover."""
    cause = node.record(Kind.FAILOVER_REQUESTED, master, mode)
    node.manual = ManualFailover(node.now_ms + DEADLINE_MS, cause, may_start=mode == "force")
    if mode == "plain":
        links.send(node, master.link, links.compose(node, MessageType.MFSTART, None, cause))
    elif mode == "takeover":
        epochs.bump(node, "takeover", cause)
        promotion = node.record(
            Kind.PROMOTED,
            master,
            "takeover",
            [cause],
            epoch=node.view.myself.config_epoch,
            slots=master.slots,
            offset=node.replication.offset,
        )
        roles.replace_master(node, master, promotion)


def on_start_request(node: Node, replica: Peer, socket: int, cause: int) -> None:
    if replica.master is node.view.myself:
        paused = node.record(
            Kind.WRITES_PAUSED, replica, "", [cause], offset=node.replication.offset
        )
        node.manual = ManualFailover(node.now_ms + DEADLINE_MS, paused, replica=replica)
        gossip.send(node, socket, MessageType.PING)


def on_master_paused(node: Node, offset: int) -> None:
    if node.manual and node.manual.master_offset is None:
        node.manual.master_offset = offset


def start_if_caught_up(node: Node, manual: ManualFailover) -> None:
    if not manual.may_start and manual.master_offset == node.replication.offset:
        manual.may_start = True
        manual.cause = node.record(
            Kind.CAUGHT_UP, node.view.myself.master, "", [manual.cause], offset=manual.master_offset
        )
        election.advance(node)


def stage(node: Node, manual: ManualFailover) -> str:
    """What it is still waiting for."""
    if manual.replica:
        return "paused"
    if not manual.may_start:
        return "no_answer" if manual.master_offset is None else "behind"
    return "no_votes" if node.election.cause > manual.cause else "too_soon"


def tick(node: Node, manual: ManualFailover) -> None:
    if node.now_ms > manual.ends_ms:
        partner, reason = manual.replica or node.view.myself.master, stage(node, manual)
        node.record(
            Kind.FAILOVER_TIMED_OUT, partner, reason, [manual.cause], deadline_ms=DEADLINE_MS
        )
        node.manual = None
    elif manual.replica and manual.replica.link:
        gossip.ping(node, manual.replica)  # keeps repeating the offset
