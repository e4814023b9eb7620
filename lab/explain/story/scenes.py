"""A scene is one packet and what came of it, a broadcast, or what a node did by its own timer."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from lab.explain.story.news import delivery_of
from lab.explain.story.retelling import grouped
from lab.protocol.events import Delivery, Event
from lab.sim.network.packets import Packet
from lab.sim.world import World


@dataclass
class Scene:
    at_ms: int
    nodes: list[str]  # that got the packet, or that acted
    via: Delivery | None
    events: list[Event] = field(default_factory=list)
    packet: Packet | None = None  # if the network still remembers it


def scenes_of(world: World, events: Iterable[Event], packets: Sequence[Packet]) -> list[Scene]:
    """In the order of time. Each of the packets gets one, whether or not anything came of it."""
    found: dict[tuple[int, str, Delivery | None], Scene] = {}
    off_the_bus = []
    for packet in packets:
        at_ms, via = packet.arrived_ms - world.clock.origin_ms, delivery_of(packet)
        scene = Scene(at_ms, [packet.target], via, packet=packet)
        if via:
            found[at_ms, packet.target, via] = scene
        else:
            off_the_bus.append(scene)
    for event in events:
        key = event.at_ms, event.node, event.via
        if key not in found:
            found[key] = Scene(event.at_ms, [event.node], event.via)
        found[key].events.append(event)
    scenes = [*off_the_bus, *map(_merged, grouped(found.values(), _broadcast))]
    return sorted(scenes, key=lambda scene: scene.at_ms)


def _broadcast(scene: Scene) -> object:
    """The same for the copies of a packet that was sent to all, and for no other two scenes."""
    via = scene.via
    is_to_all = via and (
        via.type in ("FAIL", "FAILOVER_AUTH_REQUEST", "PUBLISH")
        or via.occasion in ("promoted", "imported")
    )
    return (scene.at_ms, via) if is_to_all else id(scene)


def _merged(copies: list[Scene]) -> Scene:
    first, *others = copies
    for other in others:
        first.nodes += other.nodes
        first.events += other.events
    return first
