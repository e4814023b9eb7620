"""The nodes, keys and times for the lines that a view suggests, chosen from the cluster at hand."""

from __future__ import annotations

from functools import lru_cache
from itertools import chain, count
from math import ceil

from lab.protocol.slots import SlotSet, key_slot
from lab.sim.machines.server import Server
from lab.sim.names import short_name
from lab.sim.world import World
from lab.topology.setup import Member
from lab.views.availability import served_slots
from lab.views.layout import Layout

FIRST_NODE = "7000"
ELECTION_MS = 3000  # its random delay, a replica's rank, and the votes
RESYNC_MS = 10_000  # a master waits five seconds before it sends a full copy


def node_to_start(world: World) -> str:
    stopped = (name for name, server in world.servers.items() if server.state == "stopped")
    return short_name(world, next(stopped, FIRST_NODE))


def master_to_kill(world: World, but: str = "") -> str:
    """One that a replica can replace, if there is one, or else any node. Empty if none runs."""
    layout = Layout.of_world(world)
    ranked = sorted(layout.nodes, key=lambda node: (not node.slots, not layout.heirs_of(node)))
    names = (str(node.address) for node in ranked)
    running = (name for name in names if name != but and world.servers[name].state == "running")
    return short_name(world, next(running, ""))


def failover_ms(world: World) -> int:
    """A ping may wait half the node timeout to be sent, and so may the report of its silence."""
    timeouts = (s.node.settings.node_timeout_ms for s in world.servers.values() if s.node)
    return 2 * max(timeouts, default=0) + ELECTION_MS


def run_line(duration_ms: int) -> str:
    return f":run {ceil(duration_ms / 1000)}s"


def lines_that_lose_a_write(world: World) -> list[str]:
    """They stay the same while they are followed, until the master dies. Then only the rest is
    left. There are none if no master takes writes."""
    layout = Layout.of_world(world)
    if rest := _after_the_kill(world, layout):
        return rest
    served = served_slots(world)
    masters = [master for master in layout.masters if not master.slots - served]
    if not masters:
        return []
    master = max(masters, key=lambda master: _can_be_replaced(world, layout, master))
    name = short_name(world, str(master.address))
    replicas = [short_name(world, str(n.address)) for n in layout.nodes if n.master_id == master.id]
    cut = [f":cut {name} {','.join(replicas)}"] if replicas else []
    lines = [*cut, f":connect {name}", f"SET {_key_in(master.slots)} 1", f":kill {name}"]
    if _can_be_replaced(world, layout, master):
        return [*lines, run_line(failover_ms(world))]
    return lines + _restart_empty(name, is_cut=bool(cut))


def _after_the_kill(world: World, layout: Layout) -> list[str]:
    for server in world.servers.values():
        # Wiping the only copy loses the write at once, so the ledger no longer has it at risk.
        was_wiped = server.wiping > server.trouble and world.ledger.lost
        if server.state == "stopped" and (was_wiped or world.ledger.unreplicated_on(server)):
            heirs = [node for node in layout.nodes if node.master_id == server.node_id]
            if layout.spare_votes >= 0 and any(_may_win(world, layout, heir) for heir in heirs):
                return [run_line(failover_ms(world))]
            name = short_name(world, server.name)
            return _restart_empty(name, is_cut=bool(world.network.faults.cuts))
        if world.ledger.acknowledged and _is_back_empty(world, server):
            return [run_line(RESYNC_MS)]
    return []


def _is_back_empty(world: World, server: Server) -> bool:
    node, wiping = server.node, world.journal.get(server.wiping)
    is_recent = wiping and world.now_ms - wiping.at_ms < RESYNC_MS
    return bool(is_recent and node and node.view.myself.slots)


def _restart_empty(name: str, is_cut: bool) -> list[str]:
    return [":heal"] * is_cut + [f":wipe {name}", f":start {name}", run_line(RESYNC_MS)]


def _can_be_replaced(world: World, layout: Layout, master: Member) -> bool:
    heirs = layout.heirs_of(master)
    return layout.spare_votes > 0 and any(_may_win(world, layout, heir) for heir in heirs)


def _may_win(world: World, layout: Layout, replica: Member) -> bool:
    server = world.servers[str(replica.address)]
    has_synced = bool(server.node and server.node.has_synced)
    return server.state == "running" and has_synced and layout.can_stand(replica)


@lru_cache(maxsize=1)
def _key_in(slots: SlotSet) -> str:
    keys = chain(("bar", "foo"), (f"key:{number}" for number in count(1)))
    return next(key for key in keys if key_slot(key) in slots)
