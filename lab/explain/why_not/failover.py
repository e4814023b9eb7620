"""Why a replica has not replaced its master, and what a voter is holding back."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile

from lab.explain.sentences import sentence
from lab.explain.why_not import peers
from lab.explain.why_not.finding import Cure, Finding, Patient, finding, wait
from lab.i18n import N_, _
from lab.node.cluster import election, manual_failover
from lab.node.cluster.view import Peer
from lab.protocol.events import Kind, Verdict
from lab.protocol.host import Channel

REFUSALS_LISTED = 2

STAGES = {
    "paused": N_("{node} is holding its clients' writes, so that {partner} can take over."),
    "no_answer": N_("{node} has asked {partner} to pause for a manual failover, with no answer."),
    "behind": N_("{node} must catch up with {partner} before its manual failover can go on."),
    "no_votes": N_("{node} is waiting for votes for its manual failover."),
    "too_soon": N_("{node} is waiting until it may start an election for its manual failover."),
}
BARS = {
    "no_failover": N_("{node} will never stand by itself: cluster-replica-no-failover is on."),
    "never_synced": N_(
        "{node} may not replace {master}: it has not synced with it since it started."
    ),
    "data_too_old": N_(
        "{node} may not replace {master}: its data is {age} old, and the limit is {limit} "
        "(the ping period + the node timeout × cluster-replica-validity-factor)."
    ),
}


def examine(patient: Patient) -> Iterator[Finding]:
    node = patient.node
    master = node.view.myself.master
    if node.manual:
        yield _manual(patient, node.manual)
    elif master and master.slots:
        yield from _candidacy(patient, master)
    elif master and master.has_failed:
        text = _("{master} has failed, but owns no slots, so {node} has nothing to take over.")
        yield finding(
            patient.say(text, master=master), [master.failure_cause], patient.mend([master])
        )
    else:
        yield from _votes_cast(patient)


def _manual(patient: Patient, manual: manual_failover.ManualFailover) -> Finding:
    node, left_ms = patient.node, manual.ends_ms - patient.now_ms
    partner = manual.replica or node.view.myself.master
    text = patient.say(_(STAGES[manual_failover.stage(node, manual)]), partner=partner)
    deadline = patient.say(_("It gives up in {left}."), left_ms=left_ms)
    faults = [patient.fault(partner, way) for way in (Channel.BUS, Channel.REPLICATION) if partner]
    return finding(f"{text} {deadline}", [manual.cause, *faults], (wait(left_ms),))


def _candidacy(patient: Patient, master: Peer) -> Iterator[Finding]:
    eligible = election.may_stand(patient.node)
    about_to_sync = patient.reaches(master) and not patient.fault(master, Channel.REPLICATION)
    if not eligible and (
        eligible.reason == "no_failover" or master.has_failed or not about_to_sync
    ):
        yield _barred(patient, master, eligible)
    elif master.has_failed:
        yield _election(patient, master)
    elif not patient.reaches(master):
        yield from peers.silence(patient, [master])


def _barred(patient: Patient, master: Peer, verdict: Verdict) -> Finding:
    node = patient.node
    try:
        text = patient.say(_(BARS[verdict.reason]), master=master, **verdict.facts)
    except KeyError:
        text = _("{node} may not replace {master}: {reason}.")
        text = patient.say(text, master=master, reason=verdict.reason.replace("_", " "))
    if verdict.reason == "no_failover":
        allow = patient.at_node("CONFIG SET cluster-replica-no-failover no")
        return finding(text, [], (*allow, ":until promoted") if master.has_failed else allow)
    upstream = node.replication.upstream
    causes = [master.failure_cause, upstream.cause if upstream else 0]
    if verdict.reason == "never_synced":
        causes.append(patient.server.revival)
    force: Cure = ()
    if master.has_failed:
        warning = _("accepts the loss of what it never got")
        force = patient.at_node(f"CLUSTER FAILOVER FORCE  # {warning}", ":run 5s")
    # A master that came back empty would have this replica erase the last copy.
    server = patient.server_of(master)
    would_erase = server is not None and len(node.db) > 0 and len(server.data) == 0
    mend = () if force and would_erase else patient.mend([master], Channel.REPLICATION)
    return finding(text, causes, mend, force)


def _election(patient: Patient, master: Peer) -> Finding:
    node, attempt = patient.node, patient.node.election
    reason = "" if attempt.obstacle is None else attempt.obstacle.reason
    causes = [master.failure_cause]
    if reason == "waiting_for_delay":
        text = _(
            "{node} will ask for votes in {left}. It waits 0.5 to 1 s for the news of FAIL to "
            "spread, and 1 s more for each sibling with more data (it has rank {rank})."
        )
        text = patient.say(text, left_ms=attempt.starts_ms - patient.now_ms, rank=attempt.rank)
        return finding(text, causes, (":until promoted",))
    if not (reason and attempt.asked):
        text = _("{node} has just seen that {master} is FAIL, and is about to plan an election.")
        return finding(patient.say(text, master=master), causes, (":until promoted",))

    window_ms = election.voting_window_ms(node.settings.node_timeout_ms)
    left_ms = attempt.starts_ms + window_ms - patient.now_ms
    if reason == "expired":
        left_ms += window_ms
        text = _(
            "{node}'s election expired with {votes} of the {needed} votes it needs. "
            "It will try again in {left}."
        )
    else:
        text = _("{node} has {votes} of the {needed} votes it needs, with {left} to get the rest.")
    text = patient.say(text, votes=len(attempt.votes), needed=node.view.quorum, left_ms=left_ms)

    voters = list(node.view.owners)
    absent = [voter for voter in voters if not patient.reaches(voter)]
    text = " ".join([text, *_missing_votes(patient, absent)])
    causes += map(patient.fault, absent)
    if node.rules.has_won(len(voters) - len(absent), node.view.size) and not patient.running(
        master
    ):
        return finding(text, causes, (":until promoted",))
    others = [voter for voter in absent if voter is not master]
    return finding(text, causes, patient.mend(others or absent), peers.takeover(patient))


def _missing_votes(patient: Patient, absent: list[Peer]) -> Iterator[str]:
    node, world = patient.node, patient.world
    if absent:
        yield patient.say(_("It cannot reach these voters: {absent}."), absent=absent)
    if slotless := [peer for peer in node.view.roster if peer.is_master and not peer.slots]:
        yield patient.say(_("Masters with no slots have no vote: {slotless}."), slotless=slotless)
    recent = takewhile(lambda event: event.id > node.election.cause, reversed(world.journal.events))
    refusals = [
        e for e in recent if e.kind is Kind.VOTE_REFUSED and e.subject == patient.server.name
    ]
    for refusal in refusals[::-1][:REFUSALS_LISTED]:
        yield sentence(world, refusal) + "."


def _votes_cast(patient: Patient) -> Iterator[Finding]:
    node = patient.node
    for owner in node.view.owners:
        if owner.has_failed and owner.voted_ms:
            epoch = node.view.current_epoch + 1
            verdict = node.rules.should_vote(
                election.VoteRequest(
                    request_epoch=epoch,
                    current_epoch=epoch,
                    last_vote_epoch=node.view.last_vote_epoch,
                    master_known=True,
                    master_failed=True,
                    manual=False,
                    since_vote_on_master_ms=patient.now_ms - owner.voted_ms,
                    claim_outdated=False,
                    node_timeout_ms=node.settings.node_timeout_ms,
                )
            )
            if wait_ms := verdict.facts.get("wait_ms"):
                text = _(
                    "{node} has already voted to replace {owner}, in epoch {epoch}. "
                    "It will not vote on that again for {wait}."
                )
                epoch = node.view.last_vote_epoch
                yield finding(patient.say(text, owner=owner, epoch=epoch, wait_ms=wait_ms))
