"""The fewest CLUSTER REPLICATE and CLUSTER FAILOVER commands that mend a placement.

A cluster survives the loss of any one place when two things hold. Every master has a replica
somewhere else: choosing those is a matching of masters to replicas. And no place has so many
masters that the rest are not a majority: choosing the masters is a flow with a limit on each
place. Each goal is met for zones if it can be, and otherwise for hosts.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, permutations
from math import comb, perm
from typing import NamedTuple

import networkx as nx

from lab.topology.setup import Member
from lab.views.layout import Layout, Level

MAX_CHOICES = 5000  # of masters, to be tried one by one in search of a shorter plan


class RoleChange(NamedTuple):
    node: Member
    master: Member | None  # the one to replicate, or None to fail over

    @property
    def command(self) -> str:
        return f"CLUSTER REPLICATE {self.master.id}" if self.master else "CLUSTER FAILOVER"


@dataclass
class Plan:
    steps: list[RoleChange] = field(default_factory=list)
    is_fewest: bool = True  # false if a shorter plan has not been ruled out
    # The smallest loss against which no placement of these nodes meets each goal.
    replicas_fail_at: Level | None = None
    majority_fails_at: Level | None = None


def mend(layout: Layout) -> Plan:
    planner, plan = _Planner(layout), Plan()
    for level in layout.levels:
        if len(planner.choose_guards(layout.masters, level)) < len(layout.masters):
            plan.replicas_fail_at = level
            break
        planner.guard_level = level
    chosen, majority_level = layout.masters, layout.levels[0]
    for level in layout.levels:
        if not (masters := planner.choose_masters(level)):
            plan.majority_fails_at = level
            break
        chosen, majority_level = masters, level
    plan.steps = planner.steps_for(chosen)
    if chosen != layout.masters:
        planner.shorten(plan, majority_level)
    return plan


class _Planner:
    """Shards are numbered as `layout.masters` is. A guard is a replica away from its master."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.masters = layout.masters
        self.guard_level: Level = "node"
        self.shard_of = {master.id: shard for shard, master in enumerate(self.masters)}
        running = {node.id for node in layout.nodes}
        followed = {node.master_id for node in layout.nodes}
        # The replica of a master that is gone may hold the only copy of its data, so it stays.
        self.spares = [
            node
            for node in layout.nodes
            if not node.slots and layout.can_stand(node) and node.id not in followed
            if not node.master_id or node.master_id in running
        ]

    def is_in(self, node: Member, shard: int) -> bool:
        return self.shard_of.get(node.master_id or node.id) == shard

    def is_guarded(self, shard: int, without: Member | None = None) -> bool:
        master, level = self.masters[shard], self.guard_level
        nodes = [master, *(heir for heir in self.layout.heirs_of(master) if heir is not without)]
        return len({self.layout.place(node, level) for node in nodes}) > 1

    def choose_guards(self, masters: list[Member], level: Level) -> dict[int, Member]:
        """As many as can be had, moving as few as can be. Another zone breaks a tie."""
        place, widest = self.layout.place, self.layout.levels[-1]
        taken = {master.id for master in masters}
        pool = [
            node
            for node in self.masters + self.spares
            if node.id not in taken and self.layout.can_stand(node)
        ]
        graph: nx.Graph[int] = nx.Graph()
        for shard, master in enumerate(masters):
            for index, node in enumerate(pool):
                if place(node, level) != place(master, level):
                    stays = self.is_in(node, shard) * (len(masters) + 1)
                    far = place(node, widest) != place(master, widest)
                    graph.add_edge(shard, ~index, weight=1 + stays + far)
        pairs = nx.max_weight_matching(graph, maxcardinality=True)
        return {max(pair): pool[~min(pair)] for pair in pairs}

    def choose_masters(self, level: Level) -> list[Member]:
        """Empty if no choice leaves a majority through the loss of each place."""
        if self.layout.spare_votes < 1:
            return []
        if not self.excess(self.masters, level):
            return self.masters
        graph: nx.DiGraph[object] = nx.DiGraph()
        nodes = {node.id: node for node in self.masters + self.spares}
        for shard, master in enumerate(self.masters):
            graph.add_edge("source", shard, capacity=1)
            graph.add_edge(shard, master.id, weight=0)
            for spare in self.spares:
                graph.add_edge(shard, spare.id, weight=self.promotion_cost(shard, spare))
        for node in nodes.values():
            place = (self.layout.place(node, level),)
            graph.add_edge(node.id, place, capacity=1)
            graph.add_edge(place, "sink", capacity=self.layout.spare_votes)
        flow = nx.max_flow_min_cost(graph, "source", "sink")
        shards = range(len(self.masters))
        chosen = [nodes[id_] for shard in shards for id_, used in flow[shard].items() if used]
        return chosen if len(chosen) == len(self.masters) else []

    def promotion_cost(self, shard: int, spare: Member) -> int:
        """In halves of a command, since what its old shard will need is only a guess."""
        if self.is_in(spare, shard):
            return 2
        donor = self.shard_of.get(spare.master_id)
        robs = donor is not None and not self.is_guarded(donor, without=spare)
        return 2 + 2 * self.is_guarded(shard) + robs

    def excess(self, masters: list[Member], level: Level) -> int:
        counts = Counter(self.layout.place(master, level) for master in masters)
        return sum(max(count - self.layout.spare_votes, 0) for count in counts.values())

    def steps_for(self, masters: list[Member]) -> list[RoleChange]:
        steps = []
        for shard, (old, new) in enumerate(zip(self.masters, masters, strict=True)):
            if not self.is_in(new, shard):
                steps.append(RoleChange(new, old))
            if new is not old:
                steps.append(RoleChange(new, None))
        for shard, guard in sorted(self.choose_guards(masters, self.guard_level).items()):
            if not self.is_in(guard, shard):
                steps.append(RoleChange(guard, masters[shard]))
        return steps

    def shorten(self, plan: Plan, level: Level) -> None:
        """The flow does not know which guards will be needed, so it can miss the shortest plan.

        Any plan takes a failover for each master too many, and a REPLICATE for each shard with
        no guard. If this one takes more, try every choice of masters that might do better.
        """
        shards, spares = len(self.masters), len(self.spares)
        unguarded = sum(not self.is_guarded(shard) for shard in range(shards))
        unguarded -= max(shards - spares, 0)
        failovers, tried = self.excess(self.masters, level), 0
        while failovers + unguarded < len(plan.steps):
            tried += comb(shards, failovers) * perm(spares, failovers)
            if tried > MAX_CHOICES:
                plan.is_fewest = False
                return
            for masters in self.choices(failovers):
                if not self.excess(masters, level):
                    plan.steps = min(plan.steps, self.steps_for(masters), key=len)
            failovers += 1

    def choices(self, failovers: int) -> Iterator[list[Member]]:
        for shards in combinations(range(len(self.masters)), failovers):
            for heirs in permutations(self.spares, failovers):
                promoted = dict(zip(shards, heirs, strict=True))
                yield [promoted.get(shard, master) for shard, master in enumerate(self.masters)]
