"""Epochs: the cluster's logical clock.

Wall clocks differ between machines, so they cannot say which of two claims is the later. A counter
can. There are two kinds:

- A node's *current epoch* is the highest that it has heard of. Every packet carries it, and it only
  rises, so the whole cluster soon agrees on it.
- A master's *config epoch* dates its claim to its slots. Between rival claims the later one wins.

To make a claim that outranks all earlier ones, a node takes the current epoch plus one. An election
hands that number out by agreement, so no two nodes get the same. Moving a thousand slots cannot
afford a thousand elections, though, so a node may also take it without asking. Then two nodes can
take the same number at once, and neither claim would ever win. `must_move_on` mends that.
"""

from __future__ import annotations

from lab.node.cluster.support.chapter import Chapter
from lab.node.cluster.view import Peer
from lab.node.part import part
from lab.protocol.events import Kind
from lab.protocol.messages import Message


def must_move_on(my_id: str, rival_id: str) -> bool:
    """Which of two masters that share a config epoch takes a new one.

    If both did, they could collide again, for ever. Each can compare the two ids without a word to
    the other, and both get the same answer.

    Redis: clusterHandleConfigEpochCollision.
    """
    return my_id < rival_id


@part
class Epochs(Chapter):
    """The ways in which an epoch rises, other than by an election."""

    def hear(self, sender: Peer, message: Message) -> None:
        """Keep the higher of each pair, so that a late packet cannot turn the clock back.

        Redis: clusterProcessPacket.
        """
        sender.config_epoch = max(sender.config_epoch, message.config_epoch)
        self.view.raise_current_epoch(message.current_epoch)

    def bump(self, reason: str, cause: int = 0) -> bool:
        """Make this node's claim the latest, without asking. False if it already is.

        That is why a reshard of many slots to one node costs one epoch, and not one for each.

        Redis: clusterBumpConfigEpochWithoutConsensus.
        """
        epoch = self.view.myself.config_epoch
        if epoch and epoch == self.view.greatest_epoch():
            return False
        self._take_next(reason, cause)
        return True

    def resolve_collision(self, rival: Peer, cause: int) -> None:
        myself = self.view.myself
        if rival.config_epoch == myself.config_epoch and must_move_on(myself.id, rival.id):
            self._take_next("collision", cause, rival)

    def set_first(self, epoch: int) -> None:
        """Giving each node of a new cluster its own epoch spares them a round of collisions."""
        self.view.myself.config_epoch = epoch
        self.view.raise_current_epoch(epoch)
        self.view.must_save_and_recheck()
        self.witness.record(Kind.EPOCH_BUMPED, None, "set", old=0, epoch=epoch)

    def _take_next(self, reason: str, cause: int, rival: Peer | None = None) -> None:
        myself, epoch = self.view.myself, self.view.current_epoch + 1
        myself.claim_cause = self.witness.record(
            Kind.EPOCH_BUMPED, rival, reason, [cause], old=myself.config_epoch, epoch=epoch
        )
        myself.config_epoch = epoch
        self.view.raise_current_epoch(epoch)
