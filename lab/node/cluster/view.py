"""What one node believes about the cluster. No two nodes share any of it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from lab.protocol.messages import (
    FAIL,
    MASTER,
    MIGRATE_TO,
    REPLICA,
    Address,
    Contact,
    Extensions,
)
from lab.protocol.slots import NO_SLOTS, SlotSet


class Report(NamedTuple):
    """A master's word that some node is unreachable."""

    at_ms: int
    cause: int


NO_REPORTS: Mapping[Peer, Report] = {}  # shared, since nearly every peer has none


@dataclass(slots=True, eq=False, repr=False)
class Peer:
    """One node's picture of another node, or of itself. A time of 0 means never."""

    id: str
    flags: int
    contact: Contact
    labels: Extensions
    created_ms: int = 0
    config_epoch: int = 0
    slots: SlotSet = NO_SLOTS
    master: Peer | None = None
    replicas: tuple[Peer, ...] = ()
    offset: int = 0

    link: int = 0  # the socket that we dialled, on which we send pings; 0 for none
    link_created_ms: int = 0
    inbound_link: int = 0
    inbound_created_ms: int = 0
    ping_sent_ms: int = 0  # 0 once it is answered
    pong_ms: int = 0
    heard_ms: int = 0  # any message at all

    reports: Mapping[Peer, Report] = field(default_factory=lambda: NO_REPORTS)
    failed_ms: int = 0
    voted_ms: int = 0  # when we last voted to replace this master
    orphaned_ms: int = 0

    failure_cause: int = 0  # the event behind its PFAIL or FAIL flag
    claim_cause: int = 0  # the event behind its latest slots, epoch or role

    @property
    def is_master(self) -> bool:
        return bool(self.flags & MASTER)

    @property
    def is_replica(self) -> bool:
        return bool(self.flags & REPLICA)

    @property
    def has_failed(self) -> bool:
        return bool(self.flags & FAIL)

    @property
    def address(self) -> Address:
        return Address(self.contact.ip, self.contact.port)

    def follow(self, master: Peer | None) -> None:
        """Note whose replica this is. A master that has had a replica is worth migrating to."""
        if old := self.master:
            old.replicas = tuple(replica for replica in old.replicas if replica is not self)
            if not old.replicas:
                old.flags &= ~MIGRATE_TO
        self.master = master
        if master:
            master.replicas += (self,)
            master.flags |= MIGRATE_TO

    def drop_report(self, reporter: Peer) -> None:
        if reporter in self.reports:
            self.reports = {by: report for by, report in self.reports.items() if by is not reporter}

    def join_shard(self, shard_id: str) -> None:
        self.labels = self.labels._replace(shard_id=shard_id)

    def __repr__(self) -> str:
        return f"Peer({self.address})"


class View:
    def __init__(self, myself: Peer) -> None:
        self.myself = myself
        self.peers = {myself.id: myself}  # every known node, this one included
        self.roster = [myself]  # the same, for drawing at random
        self.banned_until_s: dict[str, int] = {}

        self.current_epoch = 0
        self.last_vote_epoch = 0
        self.size = 0  # masters with slots, as of the last health check

        self.owners: dict[Peer, None] = {}
        self.assigned = NO_SLOTS
        self.disowned = NO_SLOTS  # still routed to their owner, who no longer claims them
        self.migrating: dict[int, Peer] = {}
        self.importing: dict[int, Peer] = {}
        self.open_causes: dict[int, int] = {}  # the event that last opened each slot
        self._owner_cache: dict[int, Peer] = {}

    @property
    def quorum(self) -> int:
        return self.size // 2 + 1

    def add(self, peer: Peer) -> None:
        self.peers[peer.id] = peer
        self.roster.append(peer)

    def rename(self, peer: Peer, new_id: str) -> None:
        del self.peers[peer.id]
        peer.id = new_id
        self.peers[new_id] = peer

    def remove(self, peer: Peer) -> None:
        """Drop a node, and with it its slots, its reports and the migrations that name it."""
        del self.peers[peer.id]
        self.roster.remove(peer)
        self.unassign(peer.slots)
        self.migrating = {slot: to for slot, to in self.migrating.items() if to is not peer}
        self.importing = {slot: by for slot, by in self.importing.items() if by is not peer}
        for other in self.roster:
            other.drop_report(peer)
        for replica in peer.replicas:
            replica.master = None
        peer.follow(None)

    def owner_of(self, slot: int) -> Peer | None:
        if owner := self._owner_cache.get(slot):
            return owner
        for owner in self.owners:
            if slot in owner.slots:
                self._owner_cache[slot] = owner
                return owner
        return None

    def owners_of(self, slots: SlotSet) -> Iterator[tuple[Peer, SlotSet]]:
        """Each node that owns some of these slots, with its share, lowest slots first."""
        shares = [(owner, share) for owner in self.owners if (share := owner.slots & slots)]
        if len(shares) > 1:
            shares.sort(key=lambda owned: owned[1] & -owned[1])
        return iter(shares)

    def assign(self, slots: SlotSet, owner: Peer) -> None:
        if not slots:
            return
        self.unassign(slots)
        if not owner.slots and any(peer.replicas for peer in self.roster if not peer.is_replica):
            owner.flags |= MIGRATE_TO
        owner.slots |= slots
        self.owners[owner] = None
        self.assigned |= slots

    def unassign(self, slots: SlotSet) -> None:
        if not slots & self.assigned:
            return
        for owner, share in self.owners_of(slots):
            owner.slots -= share
            if not owner.slots:
                del self.owners[owner]
        self.assigned -= slots
        self.disowned -= slots
        self._owner_cache.clear()

    def adopt_owners(self) -> None:
        """Build the slot table from the slots that the peers were created with."""
        self.owners = {peer: None for peer in self.roster if peer.slots}
        replicated = any(peer.replicas for peer in self.roster)
        for owner in self.owners:
            self.assigned |= owner.slots
            if replicated:
                owner.flags |= MIGRATE_TO

    def close_slots(self) -> None:
        self.migrating.clear()
        self.importing.clear()

    def note_master(self, peer: Peer) -> None:
        if peer.master and peer is not self.myself:
            peer.flags |= MIGRATE_TO
        peer.follow(None)
        peer.flags = peer.flags & ~REPLICA | MASTER

    def note_replica(self, peer: Peer) -> None:
        peer.flags = peer.flags & ~(MASTER | MIGRATE_TO) | REPLICA

    def greatest_epoch(self) -> int:
        return max(self.current_epoch, *(peer.config_epoch for peer in self.roster))

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_owner_cache": {}}
