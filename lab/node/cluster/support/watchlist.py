"""A speed-up that Redis does not have: which peers are worth a look on this tick.

Redis's cron walks over every peer ten times a second, and nearly always finds nothing to do. The
lab runs hundreds of nodes in one process, so it keeps the short lists here instead. A peer that is
left off them is one for which the rules would have done nothing.
"""

from __future__ import annotations

from dataclasses import field

from lab.node.cluster.view import Peer, View
from lab.node.part import part

HORIZON_MS = 1000


@part
class Watchlist:
    """It is drawn up afresh each second, and added to meanwhile."""

    view: View
    expires_ms: int = 0
    ping_interval_ms: int = 0
    # Those whose ping is out, or will fall due before it expires. A dict is a set with an order.
    timed: dict[Peer, None] = field(default_factory=dict)
    any_troubled: bool = True  # some peer may lack a link, be in handshake, or be suspected
    calm_until_ms: int = 0  # ticks before then have nothing to do, but for their once-a-second work

    def renew(self, now_ms: int, ping_interval_ms: int) -> None:
        self.expires_ms, self.ping_interval_ms = now_ms + HORIZON_MS, ping_interval_ms
        due_if_before_ms, myself = self.expires_ms - ping_interval_ms, self.view.myself
        self.timed = {
            peer: None
            for peer in self.view.roster
            if (peer.pong_ms < due_if_before_ms or peer.ping_sent_ms) and peer is not myself
        }

    def watch(self, peer: Peer) -> None:
        self.timed[peer] = None
        self.calm_until_ms = 0

    def drop(self, peer: Peer) -> None:
        self.timed.pop(peer, None)

    def expect_trouble(self) -> None:
        self.any_troubled = True
        self.calm_until_ms = 0

    def expect_work(self) -> None:
        self.calm_until_ms = 0

    def troubled(self) -> list[Peer]:
        found = [
            peer
            for peer in self.view.roster
            if (not peer.link or peer.flags.pfail or peer.flags.handshake)
            and not (peer.flags.myself or peer.flags.noaddr)
        ]
        self.any_troubled = bool(found)
        return found

    def overdue(self, now_ms: int) -> list[Peer]:
        """Those with a ping out, or silent for too long. With none, it is calm until one can be."""
        due_if_before_ms = now_ms - self.ping_interval_ms
        found, oldest_ms = [], self.expires_ms - self.ping_interval_ms
        for peer in self.timed:
            if peer.ping_sent_ms or peer.pong_ms < due_if_before_ms:
                found.append(peer)
            elif peer.pong_ms < oldest_ms:
                oldest_ms = peer.pong_ms
        self.calm_until_ms = 0 if found or self.any_troubled else oldest_ms + self.ping_interval_ms
        return found
