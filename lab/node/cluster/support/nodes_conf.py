"""nodes.conf: the part of a node's view that survives a restart.

It holds identities, addresses, roles, epochs and slots. It does not hold failure reports, bans,
replication offsets or an election in progress, so a restart forgets those.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from lab.node.cluster.view import Peer, View
from lab.protocol.messages import (
    FAIL,
    FAILING,
    HANDSHAKE,
    MEET,
    MIGRATE_TO,
    MYSELF,
    NOADDR,
    Contact,
    Extensions,
)
from lab.protocol.slots import NO_SLOTS, SlotSet


class SavedPeer(NamedTuple):
    id: str
    flags: int
    contact: Contact
    labels: Extensions
    master_id: str = ""
    config_epoch: int = 0
    slots: SlotSet = NO_SLOTS
    awaiting_pong: bool = False
    ever_ponged: bool = True


@dataclass(frozen=True)
class NodesConf:
    my_id: str
    peers: tuple[SavedPeer, ...]
    current_epoch: int = 0
    last_vote_epoch: int = 0
    migrating: dict[int, str] = field(default_factory=dict)
    importing: dict[int, str] = field(default_factory=dict)


def save(view: View) -> NodesConf:
    return NodesConf(
        view.myself.id,
        tuple(_save_peer(peer) for peer in view.roster if not peer.flags & HANDSHAKE),
        view.current_epoch,
        view.last_vote_epoch,
        {slot: peer.id for slot, peer in view.migrating.items()},
        {slot: peer.id for slot, peer in view.importing.items()},
    )


def load(conf: NodesConf, now_ms: int) -> View:
    peers = {saved.id: _load_peer(saved, now_ms) for saved in conf.peers}
    view = View(peers[conf.my_id])
    view.myself.flags = view.myself.flags & ~(FAILING | NOADDR) | MYSELF
    for saved in conf.peers:
        peer = peers[saved.id]
        if peer is not view.myself:
            view.add(peer)
        if saved.master_id in peers:
            peer.follow(peers[saved.master_id])
    view.adopt_owners()
    view.current_epoch = conf.current_epoch
    view.current_epoch = view.greatest_epoch()
    view.last_vote_epoch = conf.last_vote_epoch
    view.migrating = {slot: peers[id_] for slot, id_ in conf.migrating.items() if id_ in peers}
    view.importing = {slot: peers[id_] for slot, id_ in conf.importing.items() if id_ in peers}
    return view


def _save_peer(peer: Peer) -> SavedPeer:
    return SavedPeer(
        peer.id,
        peer.flags & ~(MYSELF | MEET | MIGRATE_TO),
        peer.contact,
        peer.labels,
        peer.master.id if peer.master else "",
        0 if peer.master else peer.config_epoch,
        peer.slots,
        awaiting_pong=bool(peer.ping_sent_ms),
        ever_ponged=bool(peer.pong_ms),
    )


def _load_peer(saved: SavedPeer, now_ms: int) -> Peer:
    """Every timer starts again from the moment of loading."""
    return Peer(
        saved.id,
        saved.flags,
        saved.contact,
        saved.labels,
        created_ms=now_ms,
        config_epoch=saved.config_epoch,
        slots=saved.slots,
        ping_sent_ms=now_ms if saved.awaiting_pong else 0,
        pong_ms=now_ms if saved.ever_ponged else 0,
        failed_ms=now_ms if saved.flags & FAIL else 0,
    )
