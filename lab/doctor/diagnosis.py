"""The doctor's whole examination: find trouble, lose things, mend, and lose them again.

Every simulated row can be given as console lines, so what opens on the screen is the very history
that was measured.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from lab.console.history.session import Session
from lab.doctor import losses, rearrangement
from lab.doctor.findings import Finding, find_trouble
from lab.doctor.losses import Loss, Outcome
from lab.errors import LabError
from lab.i18n import _
from lab.protocol.slots import SlotSet
from lab.sim.world import World
from lab.topology.setup import Setup
from lab.views.availability import served_slots
from lab.views.layout import Layout

MAX_NODES = 200
MAX_NODE_TIMEOUT_MS = 120_000
SETTLE_STEP_MS = 500
SETTLE_TIMEOUTS = 4
SETTLE_MS = 20_000
AFTERMATH_MS = 2000  # kept on the timeline of a row that is opened


@dataclass(frozen=True)
class Row:
    number: int  # a host with one node shares that node's
    loss: Loss
    role: str  # of a node; empty for a host or a zone
    outcome: Outcome
    lines_before: tuple[str, ...]  # the console lines that lead up to the loss


@dataclass
class Diagnosis:
    setup: Setup
    findings: list[Finding]
    is_down: bool = False  # it serves no slot as it stands, so there is nothing to lose
    rows: list[Row] = field(default_factory=list)
    plan: rearrangement.Plan = field(default_factory=rearrangement.Plan)
    failed_step: rearrangement.RoleChange | None = None  # one that did not work in the simulation
    rows_after: list[Row] = field(default_factory=list)

    @property
    def is_healthy(self) -> bool:
        return not (self.findings or self.is_down) and all(r.outcome.recovers for r in self.rows)


def diagnose(setup: Setup) -> Diagnosis:
    if len(setup.members) > MAX_NODES or setup.node_timeout_ms > MAX_NODE_TIMEOUT_MS:
        problem = _("The doctor takes up to {nodes} nodes, and a node timeout of up to {ms} ms.")
        raise LabError(problem.format(nodes=MAX_NODES, ms=MAX_NODE_TIMEOUT_MS))
    diagnosis = Diagnosis(setup, find_trouble(setup))
    rehearsal = _Rehearsal(setup)
    if not served_slots(rehearsal.world):
        diagnosis.is_down = True
        return diagnosis
    diagnosis.rows = rehearsal.lose_each(1, _("Losing each in turn"))
    diagnosis.plan = rearrangement.mend(Layout.of_world(rehearsal.world))
    for step in diagnosis.plan.steps:
        if not rehearsal.take(step):
            diagnosis.failed_step = step
            return diagnosis
    if diagnosis.plan.steps:
        diagnosis.rows_after = rehearsal.lose_each(
            diagnosis.rows[-1].number + 1, _("Checking the mend")
        )
    return diagnosis


def session_for(diagnosis: Diagnosis, wanted: str) -> Session:
    """Paused at the moment of a row's loss, with what follows on its timeline."""
    rows = diagnosis.rows + diagnosis.rows_after
    row = next((row for row in rows if wanted in (str(row.number), row.loss.name)), None)
    if row is None:
        problem = _("There is no row {row}. The report has {count} rows.")
        raise LabError(problem.format(row=wanted, count=rows[-1].number if rows else 0))
    session = Session(diagnosis.setup)
    for line in (*row.lines_before, f":kill {row.loss.name}"):
        session.run(line)
    lost_ms = session.world.now_ms
    session.run(f":run {row.outcome.watched_ms + AFTERMATH_MS}ms")
    session.seek(lost_ms)
    return session


class _Rehearsal:
    """The cluster, once any failover that it was in the middle of has ended."""

    def __init__(self, setup: Setup) -> None:
        self._session = Session(setup)
        self._lines: list[str] = []
        self.world = self._session.world
        assigned = SlotSet(sum(member.slots for member in setup.members))
        layout = Layout.of_setup(setup)
        if len(layout.masters) < layout.voters:
            self._lines.append(f":run {losses.watch(self.world, assigned).watched_ms}ms")
            self._settle(lambda: True)

    def lose_each(self, first_number: int, title: str) -> list[Row]:
        layout = Layout.of_world(self.world)
        roles = {str(n.address): "replica" if n.master_id else "master" for n in layout.nodes}
        possible = losses.possible_losses(layout)
        outcomes = losses.simulate(self.world, possible, title)
        shown = [loss for loss in possible if not loss.is_lone_host]
        numbers = {loss: number for number, loss in enumerate(shown, first_number)}
        by_nodes = {loss.nodes: number for loss, number in numbers.items()}
        rows = []
        for loss, outcome in zip(possible, outcomes, strict=True):
            number = numbers.get(loss) or by_nodes[loss.nodes]
            rows.append(Row(number, loss, roles.get(loss.name, ""), outcome, tuple(self._lines)))
        return rows

    def take(self, step: rearrangement.RoleChange) -> bool:
        """Send the command, and wait as an operator should. Whether it did what it was for."""
        node = self.world.servers[str(step.node.address)].node
        assert node
        myself, wanted = node.view.myself, step.master.id if step.master else ""

        def is_done() -> bool:
            return (myself.master.id if myself.master else "") == wanted

        for line in (f":connect {step.node.address}", step.command):
            self._lines.append(line)
            self._session.run(line)
        self._settle(is_done)
        return is_done()

    def _settle(self, is_done: Callable[[], bool]) -> None:
        clock = self.world.clock
        started_ms = clock.now_ms
        deadline_ms = started_ms + SETTLE_TIMEOUTS * self.world.setup.node_timeout_ms + SETTLE_MS
        while clock.now_ms < deadline_ms and not (is_done() and _is_settled(self.world)):
            clock.run(clock.now_ms + SETTLE_STEP_MS)
        self._lines.append(f":run {clock.now_ms - started_ms}ms")


def _is_settled(world: World) -> bool:
    """Every replica of a running master is in sync, and every node knows who follows whom."""
    nodes = {node.view.myself.id: node for node in losses.running_nodes(world)}
    for node_id, node in nodes.items():
        master, upstream = node.view.myself.master, node.upstream
        source = nodes.get(master.id) if master else None
        if source and (source.view.myself.master or not (upstream and upstream.in_sync)):
            return False
        for other in nodes.values():
            believed = other.view.peers[node_id].master
            if (believed and believed.id) != (master and master.id):
                return False
    return True
