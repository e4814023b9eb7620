"""The election that replaces a failed master.

1. A replica whose master is FAIL, and whose data is fresh enough, waits a moment. It waits a
   second longer for each sibling with more data, so that the best replica usually asks first.
2. It raises the current epoch and asks every node for a vote.
3. Each master with slots votes at most once in an epoch, and never twice in a row about the same
   failed master. A refusal is silence.
4. With a majority, the replica takes its master's slots under the new epoch, which outranks the
   old claim everywhere. Without one, the attempt expires and it tries again later.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from lab.node.cluster import claims, gossip, links, roles
from lab.node.cluster.view import Peer
from lab.node.replication import replica
from lab.protocol.events import Kind, Verdict, no, yes
from lab.protocol.messages import NOFAILOVER, Message, MessageType

if TYPE_CHECKING:
    from lab.node.node import Node

FIXED_DELAY_MS = 500  # lets the FAIL message reach the voters first
JITTER_MS = 500
RANK_DELAY_MS = 1000
MIN_VOTING_MS = 2000


@dataclass(slots=True)
class Election:
    """A replica's latest attempt."""

    starts_ms: int = 0
    rank: int = 0
    epoch: int = 0
    asked: bool = False
    votes: list[int] = field(default_factory=list)  # the event behind each vote received
    cause: int = 0
    obstacle: Verdict | None = None  # what it is waiting for, or what stops it


@dataclass(frozen=True, slots=True)
class VoteRequest:
    """What a master with slots knows when a replica asks for its vote."""

    request_epoch: int
    current_epoch: int  # already raised to the request's, if that was higher
    last_vote_epoch: int
    master_known: bool  # the candidate is a replica of a node that the voter knows
    master_failed: bool
    manual: bool  # CLUSTER FAILOVER, for which the master need not have failed
    since_vote_on_master_ms: int  # since the last vote for any replica of that master
    claim_outdated: bool  # one of the slots it wants has an owner with a later epoch
    node_timeout_ms: int


def election_delay_ms(rank: int, chance: float) -> int:
    """`rank` counts the siblings with more data. `chance` is random, from 0 up to 1."""
    return FIXED_DELAY_MS + int(chance * JITTER_MS) + rank * RANK_DELAY_MS


def is_data_fresh(age_ms: int, timeout_ms: int, factor: int, ping_period_ms: int) -> Verdict:
    if age_ms > timeout_ms:
        age_ms -= timeout_ms  # noticing the failure takes that long, through no fault of ours
    limit_ms = ping_period_ms + timeout_ms * factor
    if factor and age_ms > limit_ms:
        return no("data_too_old", age_ms=age_ms, limit_ms=limit_ms)
    return yes("fresh")


def should_vote(request: VoteRequest) -> Verdict:
    if request.request_epoch < request.current_epoch:
        return no("old_epoch", current_epoch=request.current_epoch)
    if request.last_vote_epoch == request.current_epoch:
        return no("already_voted")
    if not request.master_known:
        return no("not_a_replica")
    if not (request.master_failed or request.manual):
        return no("master_is_up")
    if (wait_ms := 2 * request.node_timeout_ms - request.since_vote_on_master_ms) > 0:
        return no("voted_recently", wait_ms=wait_ms)
    if request.claim_outdated:
        return no("outdated_claim")
    return yes("manual" if request.manual else "master_failed")


def has_won(votes: int, masters: int) -> Verdict:
    needed = masters // 2 + 1
    if votes >= needed:
        return yes("elected", votes=votes, needed=needed, masters=masters)
    return no("waiting_for_votes", votes=votes, needed=needed, masters=masters)


def voting_window_ms(node_timeout_ms: int) -> int:
    """How long an attempt lasts. The next one is scheduled after twice this."""
    return max(2 * node_timeout_ms, MIN_VOTING_MS)


# The candidate.


def advance(node: Node) -> None:
    """Take the next step, if there is one. Called by cron, and when a vote arrives."""
    election, master = node.election, node.view.myself.master
    manual = node.manual is not None and node.manual.may_start
    if not (master and master.slots and (master.has_failed or manual)):
        election.obstacle = None
        return
    if not manual and not (eligible := may_stand(node)):
        _note_obstacle(node, master, eligible)
        return

    window_ms = voting_window_ms(node.settings.node_timeout_ms)
    if node.now_ms - election.starts_ms > 2 * window_ms:
        _schedule(node, master)
    elif not election.asked and not node.manual:
        _give_way_to_fresher_siblings(node, master)

    age_ms = node.now_ms - election.starts_ms
    tally = node.rules.has_won(len(election.votes), node.view.size)
    if age_ms < 0:
        election.obstacle = no("waiting_for_delay", rank=election.rank)
    elif age_ms > window_ms:
        expired = no("expired", retry_in_ms=2 * window_ms - age_ms, **tally.facts)
        _note_obstacle(node, master, expired)
    elif not election.asked:
        _ask_for_votes(node, master)
    elif tally:
        _win(node, master, tally)
    else:
        election.obstacle = tally


def may_stand(node: Node) -> Verdict:
    settings = node.settings
    if settings.no_failover:
        return no("no_failover")
    fresh = node.rules.is_data_fresh(
        replica.data_age_ms(node),
        settings.node_timeout_ms,
        settings.validity_factor,
        settings.replica_ping_period_s * 1000,
    )
    return fresh if fresh or replica.has_synced(node) else no("never_synced")


def _rank(node: Node, master: Peer) -> int:
    return sum(
        sibling.offset > node.replication.offset
        for sibling in master.replicas
        if sibling is not node.view.myself and not sibling.flags & NOFAILOVER
    )


def _schedule(node: Node, master: Peer) -> None:
    election = node.election
    election.rank = 0 if node.manual else _rank(node, master)
    delay_ms = 0 if node.manual else node.rules.election_delay_ms(election.rank, node.rng.random())
    election.starts_ms = node.now_ms + delay_ms
    election.asked, election.votes = False, []
    election.cause = node.record(
        Kind.ELECTION_SCHEDULED,
        master,
        "manual" if node.manual else "master_failed",
        [node.manual.cause if node.manual else master.failure_cause],
        delay_ms=delay_ms,
        rank=election.rank,
        offset=node.replication.offset,
    )
    gossip.announce(node, master.replicas)  # so that the siblings can rank themselves against us


def _give_way_to_fresher_siblings(node: Node, master: Peer) -> None:
    election, rank = node.election, _rank(node, master)
    if rank > election.rank:
        delay_ms = node.rules.election_delay_ms
        added_ms = delay_ms(rank, 0.0) - delay_ms(election.rank, 0.0)
        election.starts_ms += added_ms
        election.rank = rank
        election.cause = node.record(
            Kind.ELECTION_POSTPONED, master, causes=[election.cause], rank=rank, added_ms=added_ms
        )


def _ask_for_votes(node: Node, master: Peer) -> None:
    election, view = node.election, node.view
    view.current_epoch += 1
    election.epoch, election.asked = view.current_epoch, True
    election.obstacle = node.rules.has_won(0, view.size)
    election.cause = node.record(
        Kind.ELECTION_STARTED, master, causes=[election.cause], epoch=election.epoch
    )
    request = links.compose(
        node, MessageType.FAILOVER_AUTH_REQUEST, None, election.cause, force_ack=bool(node.manual)
    )
    links.broadcast(node, request)
    node.view_changed()


def on_vote(node: Node, voter: Peer, vote: Message) -> None:
    if voter.is_master and voter.slots and vote.current_epoch >= node.election.epoch:
        node.election.votes.append(vote.cause)
        advance(node)


def _win(node: Node, master: Peer, tally: Verdict) -> None:
    election, myself = node.election, node.view.myself
    myself.config_epoch = max(myself.config_epoch, election.epoch)
    election.obstacle = None
    promotion = node.record(
        Kind.PROMOTED,
        master,
        "elected",
        election.votes,
        epoch=election.epoch,
        slots=master.slots,
        offset=node.replication.offset,
        **tally.facts,
    )
    roles.replace_master(node, master, promotion)


def _note_obstacle(node: Node, master: Peer, obstacle: Verdict) -> None:
    """Cron meets the same obstacle ten times a second, so only a new one makes an event."""
    election = node.election
    if election.obstacle is None or election.obstacle.reason != obstacle.reason:
        causes = [election.cause if obstacle.reason == "expired" else master.failure_cause]
        if obstacle.reason == "data_too_old" and node.replication.upstream:
            causes.insert(0, node.replication.upstream.cause)
        node.record(Kind.ELECTION_BLOCKED, master, obstacle.reason, causes, **obstacle.facts)
    election.obstacle = obstacle


# The voter.


def on_vote_request(node: Node, candidate: Peer, message: Message) -> None:
    view, master = node.view, candidate.master
    if not (view.myself.is_master and view.myself.slots):
        return
    verdict = node.rules.should_vote(
        VoteRequest(
            request_epoch=message.current_epoch,
            current_epoch=view.current_epoch,
            last_vote_epoch=view.last_vote_epoch,
            master_known=master is not None,
            master_failed=master is not None and master.has_failed,
            manual=message.force_ack,
            since_vote_on_master_ms=node.now_ms - (master.voted_ms if master else 0),
            claim_outdated=bool(claims.newer_owner(view, message.slots, message.config_epoch)),
            node_timeout_ms=node.settings.node_timeout_ms,
        )
    )
    cause = node.record(
        Kind.VOTE_GRANTED if verdict else Kind.VOTE_REFUSED,
        candidate,
        verdict.reason,
        [message.cause, master.failure_cause if master else 0],
        epoch=message.current_epoch,
        master=node.label(master) if master else "",
        **verdict.facts,
    )
    if verdict:
        view.last_vote_epoch = view.current_epoch
        if master:
            master.voted_ms = node.now_ms
        node.view_changed(health=False)  # the vote is on disk before it is on the wire
        links.send(
            node, candidate.link, links.compose(node, MessageType.FAILOVER_AUTH_ACK, None, cause)
        )
