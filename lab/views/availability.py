"""Which slots a client could write to just now.

A slot is served while a running master owns it, holds the cluster to be up, has the replicas that
min-replicas-to-write asks for, and is not cut off from most masters.
"""

from __future__ import annotations

from lab.node.reading.reading import NodeReading
from lab.protocol.host import Channel
from lab.protocol.slots import NO_SLOTS, SlotSet
from lab.sim.world import World

SAMPLE_PERIOD_MS = 100  # how finely downtime is measured


def served_slots(world: World) -> SlotSet:
    served = NO_SLOTS
    for server in world.servers.values():
        node, process = server.node, server.process
        if node and process and not (process.frozen or process.busy):
            is_willing = node.health.ok and node.has_enough_replicas()
            if is_willing and node.view.myself.slots and _reaches_majority(world, node):
                served |= node.view.myself.slots
    return served


def _reaches_majority(world: World, node: NodeReading) -> bool:
    faults, view = world.network.faults, node.view
    if not (faults.partitions or faults.cuts):
        return True
    here = node.label(view.myself)
    cut_off = sum(bool(faults.obstacle(here, node.label(o), Channel.BUS)) for o in view.owners)
    return len(view.owners) - cut_off >= node.quorum
