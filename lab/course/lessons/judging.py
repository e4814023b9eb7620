"""Whether a condition holds, now. Judging never changes the simulation.

A condition about a node that is not there is false, since the learner may have yet to start it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from lab.clients.exchange import read_redirect
from lab.clients.smart import SmartClient
from lab.console.command_run import show_reply
from lab.console.console import Console
from lab.console.history.session import Result
from lab.console.tool_run import ToolRun
from lab.course.lessons import conditions as c
from lab.course.lessons.probing import probe
from lab.course.lessons.value_types import Expected, contains
from lab.errors import LabError
from lab.node.reading.reading import NodeReading
from lab.protocol.replies import as_bytes, as_text
from lab.protocol.slots import key_slot
from lab.sim import names
from lab.sim.machines.server import Server
from lab.sim.status import status_of
from lab.sim.world import World
from lab.views.packet_summary import bus_rate


@dataclass(frozen=True)
class Scene:
    console: Console
    began_ms: int  # when the step did
    last_event: int  # before the step
    results: list[Result]  # of the step's lines

    @property
    def world(self) -> World:
        return self.console.world

    @property
    def running(self) -> list[NodeReading]:
        return [s.node for s in self.world.servers.values() if s.node and s.state == "running"]

    def node(self, name: str) -> NodeReading | None:
        return names.find_server(self.world, name).node

    def is_called(self, address: object, name: str | None) -> bool:
        return name is None or str(address) == str(names.find_address(self.world, name))


def holds(condition: c.Condition, scene: Scene) -> bool:
    """The costly tests are last in the model, so they are seldom reached."""
    latest = scene.results[-1] if scene.results else None
    try:
        return _answered(condition, scene, latest) and all(
            JUDGES[name](wanted, scene)
            for name, wanted in condition
            if wanted is not None and name not in c.Answered.model_fields
        )
    except LabError:
        return False


def reply_of(result: Result) -> str:
    """As `redis-cli --raw` prints it, but for nil. For a line with no reply, its output."""
    exchange = result.exchange
    if exchange is None or not exchange.done or "|" in result.input:
        return result.output
    return "(nil)" if exchange.reply is None else show_reply(2, True, exchange.reply).strip()


def _fits(wanted: object, value: Any) -> bool:
    return wanted.accepts(value) if isinstance(wanted, Expected) else wanted in (None, value)


def _answered(wanted: c.Answered, scene: Scene, result: Result | None) -> bool:
    if result is None:
        return all(getattr(wanted, name) is None for name in c.Answered.model_fields)
    hops = result.exchange.hops if result.exchange else []
    return (
        _fits(wanted.output, result.output)
        and (wanted.reply is None or wanted.reply.accepts(reply_of(result)))
        and _fits(wanted.redirects, sum(bool(read_redirect(a.reply, at)) for at, a in hops))
        and scene.is_called(hops[-1].address if hops else "", wanted.answered_by)
    )


def _ran(wanted: c.Ran, scene: Scene) -> bool:
    pattern = (wanted.line or "").lower()
    found = [r for r in scene.results if contains(" ".join(r.input.lower().split()), pattern)]
    found = [r for r in found if _fits(wanted.took_ms, _took_ms(r, scene.world))]
    return wanted.count.accepts(sum(_answered(wanted, scene, result) for result in found))


def _took_ms(result: Result, world: World) -> int:
    unix_start_ms = world.clock.now_ms - world.now_ms
    return unix_start_ms + result.now_ms - result.exchange.sent_ms if result.exchange else 0


def _probe(wanted: c.Probe, scene: Scene) -> bool:
    return _answered(wanted, scene, probe(scene.world, wanted.run, wanted.node))


def _happened(wanted: c.Happened, scene: Scene) -> bool:
    events = scene.world.journal.since(scene.last_event if wanted.since == "step" else 0)
    return wanted.count.accepts(
        sum(
            scene.is_called(event.node, wanted.node)
            and scene.is_called(event.subject, wanted.subject)
            and _fits(wanted.reason, event.reason)
            for event in events
            if event.kind is wanted.kind
        )
    )


def _node_fits(wanted: c.NodeFacts, scene: Scene, server: Server) -> bool:
    status, node = status_of(server), server.node
    masters = (other.view.myself.master for other in scene.running)
    return (
        _fits(wanted.state, status.state)
        and _fits(wanted.role, status.role)
        and scene.is_called(status.master, wanted.master)
        and _fits(wanted.slots, sum(last - first + 1 for first, last in status.slots))
        and _fits(wanted.replicas, sum(master.id == status.id for master in masters if master))
        and _fits(wanted.keys, status.keys)
        and _fits(wanted.epoch, status.config_epoch)
        and _fits(wanted.knows, len(node.view.peers) if node else 0)
        and _fits(wanted.ok, status.cluster_ok)
        and all(node and _opinion(scene, node, name) == seen for name, seen in wanted.sees.items())
    )


def _opinion(scene: Scene, node: NodeReading, name: str) -> str:
    peer = next((peer for peer in node.view.roster if scene.is_called(peer.address, name)), None)
    peer = node.view.peers.get(names.find_server(scene.world, name).node_id, peer)
    if peer is None:
        return "unknown"
    return "handshake" if peer.flags.handshake else peer.flags.failure.lower() or "ok"


def _nodes(wanted: c.SomeNodes, scene: Scene) -> bool:
    servers = scene.world.servers.values()
    return wanted.count.accepts(sum(_node_fits(wanted, scene, server) for server in servers))


def _asked(scene: Scene, name: str | None) -> list[NodeReading]:
    """The node with this name, if it has a process. With no name, all that are running."""
    return scene.running if name is None else list(filter(None, [scene.node(name)]))


def _holders(scene: Scene, name: str | None) -> list[NodeReading]:
    return [node for node in _asked(scene, name) if name or node.view.myself.flags.master]


def _slot(wanted: c.Slot, scene: Scene) -> bool:
    slot = key_slot(wanted.of or "") if wanted.number is None else wanted.number
    views = [node.view for node in _asked(scene, wanted.seen_by)]
    if wanted.owner is not None:
        owners = {owner.id if (owner := view.owner_of(slot)) else None for view in views}
        unowned = wanted.owner == "none"
        if owners != {None if unowned else names.find_server(scene.world, wanted.owner).node_id}:
            return False
    is_open = any(slot in view.migrating or slot in view.importing for view in views)
    keys = sum(node.db.count_in_slot(slot) for node in _holders(scene, wanted.seen_by))
    return _fits(wanted.open, is_open) and _fits(wanted.keys, keys)


def _cluster(wanted: str, scene: Scene) -> bool:
    members = [node for node in scene.running if node.settings.cluster_enabled]
    return (bool(members) and all(node.health.ok for node in members)) == (wanted == "ok")


def _setting(wanted: c.Setting, scene: Scene) -> bool:
    return {node.settings.get(wanted.name) for node in _asked(scene, wanted.node)} == {wanted.value}


def _key(wanted: c.Key, scene: Scene) -> bool:
    key, nodes = as_bytes(wanted.name), _holders(scene, wanted.node)
    return wanted.exists == any(
        node.db.holds(key) and not node.db.is_expired(key) for node in nodes
    )


def _keys(wanted: c.Keys, scene: Scene) -> bool:
    by_node = [
        [key for key in node.db.live_keys() if contains(as_text(key), wanted.like)]
        for node in _holders(scene, wanted.node)
    ]
    keys = [key for held in by_node for key in held]
    return (
        wanted.count.accepts(len(keys))
        and _fits(wanted.masters, sum(map(bool, by_node)))
        and (wanted.slots is None or wanted.slots.accepts(len(set(map(key_slot, keys)))))
    )


def _client(wanted: c.Client, scene: Scene) -> bool:
    console = scene.console
    return (
        _fits(wanted.mode, console.mode)
        and scene.is_called(console.client.address, wanted.node)
        and (wanted.cache is None or wanted.cache == _cache_state(scene))
    )


def _cache_state(scene: Scene) -> str:
    """Fresh when every range that a running master claims is cached as that master's."""
    if not isinstance(client := scene.console.client, SmartClient):
        return ""
    for myself in (node.view.myself for node in scene.running):
        for first, last in myself.slots.ranges():
            while first <= last:
                cached = client.cache.find(first)
                if cached is None or cached.master != myself.address:
                    return "stale"
                first = cached.last + 1
    return "fresh"


def _workload(wanted: c.Workload, scene: Scene) -> bool:
    chosen = [w for n, w in scene.world.traffic.workloads.items() if wanted.number in (None, n)]
    tallies = [workload.tally for workload in chosen]

    def rows() -> Iterator[tuple[int, ...]]:
        for t in tallies:
            if wanted.last_s is None:
                yield t.ok, t.errors.total(), t.redirects, t.stale, t.failing_seconds
                continue
            for s in t.series:
                if s.second >= scene.world.now_ms // 1000 - wanted.last_s:
                    yield s.ok, s.errors, s.redirects, s.stale, bool(s.errors)

    tests = wanted.ok, wanted.failed, wanted.redirects, wanted.stale, wanted.failing_seconds
    return (
        bool(chosen)
        and _fits(wanted.running, any(workload.running for workload in chosen))
        and all(_fits(test, sum(row[i] for row in rows())) for i, test in enumerate(tests) if test)
        and all(n.accepts(sum(t.errors[k] for t in tallies)) for k, n in wanted.errors.items())
    )


def _ledger(wanted: c.Ledger, scene: Scene) -> bool:
    ledger = scene.world.ledger
    return (
        _fits(wanted.acknowledged, ledger.acknowledged)
        and _fits(wanted.lost, ledger.lost)
        and (wanted.unreplicated is None or wanted.unreplicated.accepts(ledger.unreplicated()))
    )


def _bus(wanted: c.Bus, scene: Scene) -> bool:
    rate = bus_rate(scene.world)
    packets = round(rate.per_second(rate.packets))
    kilobytes = round(rate.per_second(rate.sent_bytes.total()) / 1000)
    return _fits(wanted.packets, packets) and _fits(wanted.kilobytes, kilobytes)


def _tool_running(wanted: bool, scene: Scene) -> bool:
    return wanted == any(isinstance(t, ToolRun) and t.is_alive for t in scene.console.background)


JUDGES: dict[str, Callable[[Any, Scene], bool]] = {
    "all": lambda parts, scene: all(holds(part, scene) for part in parts),
    "any": lambda parts, scene: any(holds(part, scene) for part in parts),
    "unless": lambda part, scene: not holds(part, scene),
    "ran": _ran,
    "event": _happened,
    "node": lambda one, scene: _node_fits(one, scene, names.find_server(scene.world, one.name)),
    "nodes": _nodes,
    "slot": _slot,
    "cluster": _cluster,
    "setting": _setting,
    "key": _key,
    "keys": _keys,
    "same_slot": lambda keys, _scene: len(set(map(key_slot, keys))) == 1,
    "client": _client,
    "workload": _workload,
    "ledger": _ledger,
    "bus": _bus,
    "tool_running": _tool_running,
    "elapsed_ms": lambda wanted, scene: wanted.accepts(scene.world.now_ms - scene.began_ms),
    "probe": _probe,
}
