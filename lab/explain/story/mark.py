"""A place in the run from which a story can be told. Every line makes one, so it is cheap."""

from __future__ import annotations

from typing import Literal, NamedTuple

from lab.sim.world import World

# What a line's story is after: every packet, the news of a length of time, or the next news.
Focus = Literal["packets", "time", "news"]


class Mark(NamedTuple):
    at_ms: int
    last_event: int
    packets: int
    heartbeats: int  # those of the packets that were PINGs and PONGs

    @classmethod
    def of(cls, world: World) -> Mark:
        packets, others = world.network.packets_delivered, world.network.others_delivered
        return cls(world.now_ms, world.journal.last_id, packets, packets - others)
