"""Epochs: the cluster's logical clock.

The current epoch is the highest that a node has heard of. A master's config epoch dates its claim
to its slots, and between rival claims the later one wins. An election hands out a new epoch by
agreement. The two ways here take one without asking.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from lab.node.cluster.view import Peer
from lab.protocol.events import Kind

if TYPE_CHECKING:
    from lab.node.node import Node


def bump(node: Node, reason: str, cause: int = 0) -> bool:
    """Make this node's claim the newest, unless it already is."""
    epoch = node.view.myself.config_epoch
    if epoch and epoch == node.view.greatest_epoch():
        return False
    _take_next_epoch(node, reason, cause)
    return True


def resolve_collision(node: Node, rival: Peer, cause: int) -> None:
    """Two masters share an epoch, so neither claim could win. The smaller id moves on."""
    myself = node.view.myself
    if rival.config_epoch == myself.config_epoch and myself.id < rival.id:
        _take_next_epoch(node, "collision", cause, rival)


def _take_next_epoch(node: Node, reason: str, cause: int, rival: Peer | None = None) -> None:
    view, myself = node.view, node.view.myself
    view.current_epoch += 1
    myself.claim_cause = node.record(
        Kind.EPOCH_BUMPED, rival, reason, [cause], old=myself.config_epoch, epoch=view.current_epoch
    )
    myself.config_epoch = view.current_epoch
    node.view_changed(health=False)
