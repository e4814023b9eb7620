"""Who owns a slot: merging what a master claims into what this node believes.

A claim wins a slot that nobody claims, or that its owner holds under an older epoch. A shard that
loses its last slot follows the winner, which is how a failed master becomes a replica on its
return. Whoever makes an outdated claim is put right with an UPDATE. A master that steps down leaves
its slots to the new master of its shard, or to nobody if it has moved to another shard.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lab.node.cluster import links, roles
from lab.node.cluster.view import Peer, View
from lab.node.replication import master
from lab.protocol.events import Kind, Verdict, no, yes
from lab.protocol.messages import Claim, MessageType
from lab.protocol.slots import NO_SLOTS, SlotSet

if TYPE_CHECKING:
    from lab.node.node import Node


@dataclass(frozen=True, slots=True)
class Contest:
    """A master claims slots that this node had not counted as its."""

    claim_epoch: int
    owner_epoch: int | None  # None if the slots have no owner, or one that has let them go


def claim_wins(contest: Contest) -> Verdict:
    if contest.owner_epoch is None:
        return yes("unclaimed", epoch=contest.claim_epoch)
    epochs = {"epoch": contest.claim_epoch, "owner_epoch": contest.owner_epoch}
    if contest.claim_epoch > contest.owner_epoch:
        return yes("newer_epoch", **epochs)
    return no("not_newer", **epochs)


def merge(node: Node, claimant: Peer, epoch: int, claimed: SlotSet, cause: int) -> None:
    view, myself = node.view, node.view.myself
    if claimant is myself:
        return
    view.disowned = view.disowned - claimant.slots | claimant.slots - claimed
    my_master = myself if myself.is_master else myself.master
    lost_by_my_shard = NO_SLOTS
    # A slot being imported belongs to whoever is running the migration, until SETSLOT NODE.
    contested = claimed - claimant.slots
    if view.importing:
        contested -= SlotSet.of(view.importing)
    for owner, owner_epoch, slots in list(_holdings(view, contested)):
        if verdict := node.rules.claim_wins(Contest(epoch, owner_epoch)):
            view.assign(slots, claimant)
            claimant.claim_cause = node.record(
                Kind.SLOTS_LEARNED,
                claimant,
                verdict.reason,
                [cause],
                slots=slots,
                previous=node.label(owner) if owner else "",
                **verdict.facts,
            )
            node.view_changed()
            if owner and owner is my_master:
                lost_by_my_shard |= slots

    emptied = my_master is not None and bool(lost_by_my_shard) and not my_master.slots
    if emptied and (node.settings.allow_replica_migration or lost_by_my_shard == claimed):
        reason = "replaced" if my_master is myself else "master_replaced"
        roles.become_replica(node, claimant, reason, claimant.claim_cause)
    elif myself.master and myself.master.master not in (None, myself):
        roles.become_replica(node, myself.master.master, "sub_replica", cause)
    elif my_master is myself:
        _purge(node, lost_by_my_shard, claimant)


def on_demotion(node: Node, former: Peer, master: Peer | None, epoch: int, cause: int) -> None:
    """A master now says that it is a replica. `epoch` is that of its master, if we know which."""
    view, slots = node.view, former.slots
    if master is None or master.labels.shard_id != former.labels.shard_id:
        if slots:
            node.health.vacancy_cause = cause
        view.unassign(slots)
    elif epoch >= former.config_epoch:  # or else the message is from before its promotion
        # A failover, of which we may not have heard. Waiting for the winner would be an outage.
        view.assign(slots, master)
        view.note_master(master)
        master.config_epoch = epoch
        if slots:
            master.claim_cause = node.record(
                Kind.SLOTS_LEARNED,
                master,
                "stepped_down",
                [cause],
                slots=slots,
                previous=node.label(former),
                epoch=epoch,
            )
    view.note_replica(former)
    node.view_changed()


def _holdings(view: View, slots: SlotSet) -> Iterator[tuple[Peer | None, int | None, SlotSet]]:
    """Splits slots by who holds them, and under which epoch."""
    if unassigned := slots - view.assigned:
        yield None, None, unassigned
    for owner, share in view.owners_of(slots):
        if disowned := share & view.disowned:
            yield owner, None, disowned
        if held := share - view.disowned:
            yield owner, owner.config_epoch, held


def _purge(node: Node, slots: SlotSet, new_owner: Peer) -> None:
    keys = [key for slot in slots for key in node.db.drop_slot(slot)]
    if keys:
        node.record(
            Kind.KEYS_PURGED, new_owner, causes=[new_owner.claim_cause], keys=len(keys), slots=slots
        )
    for key in keys:
        master.propagate(node, [(b"DEL", key)])


def newer_owner(view: View, slots: SlotSet, epoch: int, besides: Peer | None = None) -> Peer | None:
    """The first node that still claims one of these slots under a later epoch."""
    for owner, _ in view.owners_of(slots - view.disowned):
        if owner is not besides and owner.config_epoch > epoch:
            return owner
    return None


def correct_if_outdated(node: Node, sender: Peer, epoch: int, claimed: SlotSet) -> None:
    owner = newer_owner(node.view, claimed, epoch, besides=sender)
    if owner and sender.link:
        cause = node.record(
            Kind.UPDATE_SENT,
            sender,
            causes=[owner.claim_cause],
            owner=node.label(owner),
            epoch=epoch,
            owner_epoch=owner.config_epoch,
        )
        claim = Claim(owner.id, owner.config_epoch, owner.slots - node.view.disowned)
        links.send(node, sender.link, links.compose(node, MessageType.UPDATE, claim, cause))


def on_update(node: Node, claim: Claim, cause: int) -> None:
    owner = node.view.peers.get(claim.node_id)
    if owner and owner.config_epoch < claim.config_epoch:
        if owner.is_replica:
            node.view.note_master(owner)
        owner.config_epoch = claim.config_epoch
        node.view_changed()
        merge(node, owner, claim.config_epoch, claim.slots, cause)
