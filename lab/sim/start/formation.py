"""A cluster that is already formed and in sync when the run begins.

Its nodes boot from a prepared nodes.conf with their links in place, and then gossip for a while
before time zero, so that their timers are out of step as a real cluster's would be. A given
topology skips that gossip: it may be about to change, and must first be seen as it was given.
"""

from __future__ import annotations

from dataclasses import replace
from random import Random

from lab.node.cluster import health, membership
from lab.node.cluster.steps import cron
from lab.node.cluster.steps.rules import Rules
from lab.node.cluster.support.nodes_conf import NodesConf, SavedPeer
from lab.node.node import Node
from lab.node.replication import master, replica
from lab.node.settings import Settings
from lab.protocol.host import Channel
from lab.protocol.messages import (
    BUS_PORT_OFFSET,
    FAILING,
    HANDSHAKE,
    MASTER,
    MEET,
    MIGRATE_TO,
    NOFAILOVER,
    REPLICA,
    Address,
    Contact,
    Extensions,
)
from lab.protocol.slots import even_split
from lab.sim.process import Process
from lab.sim.world import World
from lab.topology import housing
from lab.topology.places import LOOPBACK
from lab.topology.setup import Member, Setup

MAX_WARM_UP_MS = 10_000
MIN_WARM_UP_MS = 10  # enough for the replicas to connect
WARM_UP_BUDGET = 2_000_000  # nodes × nodes × ms: a large cluster must still start quickly


def form(setup: Setup, rules: Rules | None = None) -> World:
    world = World(setup, rules)
    rng = world.new_rng()
    housing.check(setup.members)
    members = setup.members or default_members(setup, rng)
    saved = _saved_peers(housing.with_stand_ins(members), rng)
    newest = max([setup.current_epoch, *(member.config_epoch for member in members)])

    running: dict[str, Process] = {}
    for member in housing.housed(members):
        server = world.add_server(member.address, _settings_of(member, setup))
        conf = NodesConf(member.id, saved, newest, 0, member.migrating, member.importing)
        server.disk.nodes_conf = conf
        world.homes[member.id] = server.name
        if not member.flags & FAILING:
            running[member.id] = world.start(server)
            running[member.id].node.view.myself.config_epoch = member.config_epoch
    for process in running.values():
        _link(world, process, running, rng)
        _skip_boot(process.node, running)
    if setup.members:
        _resume([process.node for process in running.values()], members)

    budget_ms = WARM_UP_BUDGET // (len(members) ** 2 or 1)
    warm_up_ms = 0 if setup.members else min(budget_ms, MAX_WARM_UP_MS)
    warm_up_ms -= int(rng.random() * warm_up_ms / 4)  # time zero is no special point of a round
    world.clock.run(world.clock.now_ms + max(warm_up_ms, MIN_WARM_UP_MS))
    world.clock.origin_ms = world.clock.now_ms
    world.journal.events.clear()
    world.network.forget_packets()
    return world


def default_members(setup: Setup, rng: Random) -> tuple[Member, ...]:
    """Masters first, then one replica of each in turn. Config epochs count up in port order."""
    shares = even_split(setup.masters) if setup.masters else []
    members: list[Member] = []
    for index in range(setup.masters * (1 + setup.replicas)):
        port = setup.first_port + index
        member = Member(_new_id(rng), Address(LOOPBACK, port), port + BUS_PORT_OFFSET, index + 1)
        if index < setup.masters:
            members.append(replace(member, slots=shares[index]))
        else:
            members.append(replace(member, master_id=members[index % setup.masters].id))
    return tuple(members)


def _new_id(rng: Random) -> str:
    return f"{rng.getrandbits(160):040x}"


def _settings_of(member: Member, setup: Setup) -> Settings:
    settings = setup.settings(member.address.port)
    if member.bus_port != member.address.port + BUS_PORT_OFFSET:
        settings.bus_port = member.bus_port
    settings.announce_hostname = member.hostname or settings.announce_hostname
    settings.no_failover |= bool(member.flags & NOFAILOVER)
    return settings


def _saved_peers(members: list[Member], rng: Random) -> tuple[SavedPeer, ...]:
    shard_ids = {member.master_id or member.id: _new_id(rng) for member in members}
    return tuple(
        SavedPeer(
            member.id,
            member.flags | (REPLICA if member.master_id or member.flags & REPLICA else MASTER),
            Contact(*member.address, member.bus_port),
            Extensions(shard_ids[member.master_id or member.id], member.hostname),
            member.master_id,
            0 if member.master_id else member.config_epoch,
            member.slots,
            awaiting_pong=bool(member.flags & FAILING),
        )
        for member in members
        if not member.flags & HANDSHAKE
    )


def _link(world: World, process: Process, running: dict[str, Process], rng: Random) -> None:
    node, me = process.node, process.node.view.myself
    # Gossip keeps pongs recent. A few shared values spare a million ints at a thousand nodes.
    recently_ms = [node.now_ms - cron.ping_interval_ms(node) * n // 32 for n in range(16)]
    for peer in node.view.roster:
        if peer is me or peer.id not in running:
            continue
        other = running[peer.id].node
        peer.link, inbound = world.network.wire(process, running[peer.id], Channel.BUS)
        peer.link_created_ms = node.now_ms
        peer.pong_ms = peer.heard_ms = recently_ms[int(rng.random() * len(recently_ms))]
        node.bus.links[peer.link] = peer
        me_there = other.view.peers[me.id]
        me_there.inbound_link, me_there.inbound_created_ms = inbound, node.now_ms
        other.bus.links[inbound] = me_there


def _skip_boot(node: Node, running: dict[str, Process]) -> None:
    """Share a history with the master, as after a full sync and the first ping on the stream."""
    node.health.first_checked_ms = node.now_ms - health.BOOT_DELAY_MS
    health.check(node)
    myself = node.view.myself
    for peer in node.view.roster:
        if peer.master or peer.replicas:
            peer.offset = master.PING.size_bytes
        if peer.master and peer is not myself:
            peer.config_epoch = peer.master.config_epoch  # as its pings would have said
    if myself.master or myself.replicas:
        node.replication.restart_history((myself.master or myself).id[::-1], myself.offset)
    if myself.master and myself.master.id in running:
        replica.start(node, myself.master.address, cause=0)


def _resume(nodes: list[Node], members: tuple[Member, ...]) -> None:
    """Restore what a running cluster knows and a nodes.conf does not say."""
    for node in nodes:
        for peer in node.view.roster:
            if not peer.replicas:
                peer.flags &= ~MIGRATE_TO  # or a spare replica would have moved to it by now
        if node.view.myself.master and node.replication.upstream is None:
            node.replication.down_since_ms = node.now_ms  # in sync until its master went
    for member in members:
        if member.flags & HANDSHAKE and nodes:
            contact = Contact(*member.address, member.bus_port)
            membership.start_handshake(nodes[0], contact, MEET, cause=0)
            nodes[0].view.rename(nodes[0].view.roster[-1], member.id)
