"""What holds up a node's data: its replication link, its replicas and its open slots."""

from __future__ import annotations

from collections.abc import Iterator

from lab.explain import phrasing
from lab.explain.why_not.finding import Cure, Finding, Patient, finding, wait
from lab.i18n import _
from lab.node.reading.shapes import PeerShape, UpstreamShape
from lab.protocol.host import Channel


def examine(patient: Patient) -> Iterator[Finding]:
    node, view = patient.node, patient.node.view
    if view.myself.master and node.upstream:
        yield from _link(patient, view.myself.master, node.upstream)
    if not node.has_enough_replicas():
        yield _too_few_replicas(patient)
    if view.myself.slots and view.myself.replicas and node.is_orphan(view.myself):
        yield _orphan(patient)
    for slot, target in view.migrating.items():
        yield _open_slot(patient, slot, view.myself, target)
    for slot, source in view.importing.items():
        yield _open_slot(patient, slot, source, view.myself)


def _link(patient: Patient, master: PeerShape, upstream: UpstreamShape) -> Iterator[Finding]:
    source = patient.running(master)
    if source is None or not patient.reaches(master):
        return  # that is the larger trouble, and is reported as such
    behind = source.node.stream.offset - patient.node.stream.offset
    if fault := patient.fault(master, Channel.REPLICATION):
        text = _(
            "The replication link to {master} is cut or slow. {node} is {behind} bytes behind."
        )
        text = patient.say(text, master=master, behind=max(behind, 0))
        yield finding(text, [fault], patient.mend([master], Channel.REPLICATION))
    elif not upstream.in_sync:
        waiting = [r for r in source.node.downstreams if not r.online]
        delay_ms = source.node.settings.diskless_sync_delay_s * 1000
        text, causes = _("{node} is connecting to {master}."), [upstream.cause]
        if queued := next((r for r in waiting if r.address == patient.server.address), None):
            causes = [queued.cause]
            text = _(
                "{node} is waiting for a full copy of {master}'s data. The master waits {delay} "
                "first, in case other replicas want it too (repl-diskless-sync-delay)."
            )
        text = patient.say(text, master=master, delay_ms=delay_ms)
        yield finding(text, causes, (wait(delay_ms + 1000),))


def _too_few_replicas(patient: Patient) -> Finding:
    node, replicas = patient.node, patient.node.view.myself.replicas
    good, settings = node.good_replicas(), node.settings
    text = _(
        "{node} refuses writes (NOREPLICAS): min-replicas-to-write is {wanted}, and the number of "
        "replicas heard from in the last {lag_s} s is {good}."
    )
    text = patient.say(
        text, wanted=settings.min_replicas, good=good, lag_s=settings.min_replicas_lag_s
    )
    mend: Cure = ()
    if len(replicas) >= settings.min_replicas:
        mend = patient.mend(replicas, Channel.REPLICATION) or (patient.settle(),)
    lower = patient.at_node(f"CONFIG SET min-replicas-to-write {good}")
    return finding(text, [patient.fault(r, Channel.REPLICATION) for r in replicas], mend, lower)


def _orphan(patient: Patient) -> Finding:
    node, replicas = patient.node, patient.node.view.myself.replicas
    text = patient.say(_("{node} has no working replica."))
    causes = [replica.failure_cause for replica in replicas]
    for donor in node.view.owners:
        spares = [spare for spare in donor.replicas if not spare.flags.failing]
        spare = patient.running(min(spares, key=lambda peer: peer.id)) if spares[1:] else None
        if spare and (delay_ms := spare.node.orphan_delay_ms()):
            hope = _(
                "{donor} has one to spare, which moves over after {delay} (replica migration)."
            )
            text += " " + patient.say(hope, donor=donor, delay_ms=delay_ms)
            return finding(text, causes, (wait(2 * delay_ms),))
    text += " " + _("No other master can spare one, so if it fails now, nothing replaces it.")
    return finding(text, causes, patient.mend(replicas))


def _open_slot(patient: Patient, slot: int, source: PeerShape, target: PeerShape) -> Finding:
    giver, taker = patient.running(source), patient.running(target)
    left = giver.node.db.count_in_slot(slot) if giver else 0
    text = _(
        "Slot {slot} is open, moving from {source} to {target}. Nothing finishes that for you."
    )
    text = patient.say(text, slot=slot, source=source, target=target)
    causes = [patient.node.open_cause(slot)]
    if not (giver and taker):
        return finding(text, causes, patient.mend([source, target]))
    text += " " + giver.say(_("{node} still holds {keys} of it."), keys=phrasing.key_count(left))
    address = taker.server.address
    return finding(text, causes, (f"redis-cli --cluster fix {address}",))
