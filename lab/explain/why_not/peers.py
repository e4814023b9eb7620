"""The peers that a node cannot reach, does not trust yet, or does not know."""

from __future__ import annotations

from collections.abc import Iterator

from lab.explain.why_not.finding import Cure, Finding, Patient, finding, wait
from lab.i18n import _
from lab.node.reading.shapes import PeerShape
from lab.protocol.events import Kind


def examine(patient: Patient) -> Iterator[Finding]:
    view = patient.node.view
    members = [peer for peer in view.roster if not (peer.flags.myself or peer.flags.handshake)]
    for peer in view.roster:
        if peer.flags.handshake:
            yield _handshake(patient, peer)
    # A replica's own master is a matter of failover, and owners that cause an outage, of that.
    in_minority = patient.node.health.verdict.reason == "minority"
    told = [
        owner
        for owner in view.owners
        if owner is view.myself.master or owner.flags.fail or (in_minority and owner.flags.pfail)
    ]
    unreached = [peer for peer in members if not patient.reaches(peer)]
    yield from silence(patient, [peer for peer in unreached if peer not in told])
    for peer in members:
        if peer.flags.failing and not peer.slots and peer not in unreached:
            yield back_again(patient, peer)
    yield from _shunned(patient, members)


def takeover(patient: Patient) -> Cure:
    warning = _("no vote: be sure that its master is dead")
    return patient.at_node(f"CLUSTER FAILOVER TAKEOVER  # {warning}", patient.settle())


def silence(patient: Patient, unreached: list[PeerShape]) -> Iterator[Finding]:
    """Peers in the same plight share one finding."""
    groups: dict[str, list[PeerShape]] = {}
    for peer in unreached:
        groups.setdefault(_plight(patient, peer), []).append(peer)
    for plight, group in groups.items():
        causes = [patient.fault(peer) or peer.failure_cause for peer in group]
        if plight == "gone":
            yield _gone(patient, group)
        elif plight == "moved":
            text = _(
                "{node} cannot reach {group}: it is dialling addresses from its nodes.conf, "
                "such as {old}, and nobody has told it the right ones."
            )
            text = patient.say(text, group=group, old=group[0].address)
            yield finding(text, causes, patient.mend(group))
        elif plight == "failed":
            text = _("{node} has marked {group} FAIL, and still gets no answer.")
            yield finding(patient.say(text, group=group), causes, patient.mend(group))
        elif plight == "silent":
            yield _not_suspected_yet(patient, group)
        else:
            yield _not_failed_yet(patient, group)


def back_again(patient: Patient, peer: PeerShape) -> Finding:
    """For a peer that is flagged, though it can be reached."""
    node, timeout_ms = patient.node, patient.node.settings.node_timeout_ms
    if held_until_ms := node.held_until_ms(peer):
        left_ms = held_until_ms - patient.now_ms
        text = _(
            "{peer} is back, but a master with slots stays FAIL for twice the node timeout, so "
            "that an election can finish. That has {left} to go."
        )
        text = patient.say(text, peer=peer, left_ms=left_ms)
        return finding(text, [], (wait(left_ms + timeout_ms),))
    text = _("{peer} is back, and {node} will clear its flag when it answers the next ping.")
    return finding(patient.say(text, peer=peer), [], (wait(timeout_ms),))


def _plight(patient: Patient, peer: PeerShape) -> str:
    if patient.server_of(peer) is None:
        return "gone"
    if patient.has_moved(peer):
        return "moved"
    if peer.flags.fail:
        return "failed"
    if peer.flags.pfail:
        return f"suspected by {len(_witnesses(patient, peer))}"
    return "silent"


def _gone(patient: Patient, group: list[PeerShape]) -> Finding:
    """Their servers were wiped or reset, and have new ids."""
    text = patient.say(_("{node} lists {group} under an id that no node has now."), group=group)
    if any(peer.flags.noaddr for peer in group):
        text += " " + _("It has stopped dialling that id, so it will never suspect it.")
    servers = filter(None, (patient.world.servers.get(patient.node.label(p)) for p in group))
    causes = [cause for server in servers for cause in (server.wiping, server.revival)]
    heirs = {peer: found[0] for peer in group if (found := patient.heirs(peer))}
    cure = [line for heir in heirs.values() for line in takeover(heir)]
    # Forgetting an owner that nobody has replaced would take the cluster down.
    if spent := [peer for peer in group if peer in heirs or not peer.slots]:
        cure += patient.at_node(*(f"CLUSTER FORGET {peer.id}" for peer in spent))
    return finding(text, causes, tuple(cure))


def _witnesses(patient: Patient, suspect: PeerShape) -> list[PeerShape]:
    """The other masters that have lost the suspect too, and can say so to this node."""
    return [
        master
        for master in patient.node.view.roster
        if master.flags.master and not master.flags.myself and patient.reaches(master)
        if (other := patient.running(master)) and (seen := other.node.view.peers.get(suspect.id))
        if not other.reaches(seen)
    ]


def _not_suspected_yet(patient: Patient, group: list[PeerShape]) -> Finding:
    peer, timeout_ms = group[0], patient.node.settings.node_timeout_ms
    if peer.ping_sent_ms:
        text = _(
            "{node} cannot reach {group}, but suspects nothing yet: a ping has gone unanswered "
            "for {waited}, and the node timeout is {timeout}."
        )
    else:
        text = _("{node} cannot reach {group}, but has not noticed: its next ping is not yet due.")
    waited_ms = patient.now_ms - patient.node.quiet_since_ms(peer)
    if peer.ping_sent_ms and peer.heard_ms > peer.ping_sent_ms:
        text += " " + _("Any message that does arrive starts the count again.")
    watch = wait(2 * timeout_ms) + "  # " + _("to see what it does about it")
    text = patient.say(text, group=group, waited_ms=waited_ms, timeout_ms=timeout_ms)
    return finding(text, map(patient.fault, group), (watch,), patient.mend(group))


def _not_failed_yet(patient: Patient, group: list[PeerShape]) -> Finding:
    node, view, peer = patient.node, patient.node.view, group[0]

    text = patient.say(
        _(
            "{node} suspects {group} (PFAIL), but FAIL needs {needed} of the {masters} masters "
            "to agree, and it counts {agreeing}."
        ),
        group=group,
        needed=node.quorum,
        masters=view.size,
        agreeing=(node.reports_on(peer) or 0) + view.myself.flags.master,
    )
    if view.myself.master in group:
        text += " " + _("Until then there can be no election, and replicas do not count.")
    if node.would_declare_fail(len(_witnesses(patient, peer))):
        text += " " + _("The missing reports will come with gossip.")
        return finding(text, map(patient.fault, group), (wait(node.settings.node_timeout_ms),))
    absent = [owner for owner in view.owners if owner not in group and not patient.reaches(owner)]
    if absent:
        text += " " + patient.say(_("It cannot hear from {absent} either."), absent=absent)
    elif any(
        owner not in group and owner is not view.myself for owner in view.owners
    ) and patient.running(peer):
        text += " " + _("The other masters see nothing wrong.")
    lost = [*group, *absent]
    seize = takeover(patient) if view.myself.master in group and not patient.running(peer) else ()
    return finding(text, map(patient.fault, lost), patient.mend(lost), seize)


def _handshake(patient: Patient, peer: PeerShape) -> Finding:
    left_ms = patient.node.handshake_ends_ms(peer) - patient.now_ms
    target = patient.world.servers.get(str(peer.address))
    fault = patient.fault(peer)
    cure: Cure = ()
    if target is None or not target.disk.redis_conf.cluster_enabled:
        hindrance = _("No cluster node is at that address.")
    elif target.bus_port != peer.contact.bus_port:
        hindrance = _("That node's bus is on another port.")
        cure = (*patient.meet([target]), ":run 2s")
    elif fault:
        hindrance = _("Nothing gets through on the bus, which has a port of its own: {port}.")
        cure = (*patient.unblock([target]), *patient.meet([target]), ":run 2s")
    else:
        hindrance, cure = _("The answer is on its way."), (":run 1s",)
    text = _("{node} is in a handshake with {peer}, and gives up in {left}.") + " " + hindrance
    text = patient.say(text, peer=peer, left_ms=left_ms, port=peer.contact.bus_port)
    return finding(text, [fault], cure)


def _shunned(patient: Patient, members: list[PeerShape]) -> Iterator[Finding]:
    my_id, view = patient.server.node_id, patient.node.view
    others = [(peer, other) for peer in members if (other := patient.running(peer))]
    unaware = {peer: other for peer, other in others if my_id not in other.node.view.peers}
    if strangers := list(unaware):
        text = _("{node} is unknown to {strangers}, and what a stranger says is ignored.")
        cure = unaware[strangers[0]].readmit(patient.server)
        events, name = reversed(patient.world.journal.events), patient.server.name
        bans = (
            event.id for event in events if event.kind is Kind.FORGOTTEN and event.subject == name
        )
        yield finding(patient.say(text, strangers=strangers), [next(bans, 0)], cure)
    if len(view.roster) == 1:
        servers = [s for s in patient.world.servers.values() if s.node and s is not patient.server]
        servers.sort(key=lambda server: not (server.node and server.node.view.assigned))
        meet = patient.meet(servers[:1])
        text = patient.say(_("{node} knows no other node. Nodes never find each other unasked."))
        yield finding(text, [view.myself.claim_cause], meet and (*meet, patient.settle()))
