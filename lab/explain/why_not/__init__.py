"""Why not? What a node is waiting for, or what blocks it, and what to try.

Each module reads a node's present state and asks the node's own rules about it, so the answer
cannot drift from what the node will do. Looking changes nothing.
"""

from __future__ import annotations

from collections.abc import Iterable

from rich.cells import cell_len

from lab.explain import phrasing
from lab.explain.cells import pad
from lab.explain.why import actions_behind, clause
from lab.explain.why_not import data, failover, outage, peers
from lab.explain.why_not.finding import Finding, Patient
from lab.i18n import _
from lab.protocol.display import printable
from lab.sim.machines.server import Server
from lab.sim.world import World

MAX_FINDINGS = 6
MAX_CAUSES = 3


def node_findings(world: World, server: Server) -> list[Finding]:
    if halted := _halted(world, server):
        return [halted]
    patient = Patient(world, server)
    if not patient.node.settings.cluster_enabled:
        return list(data.examine(patient))
    areas = (failover, outage, peers, data)
    return list(dict.fromkeys(finding for area in areas for finding in area.examine(patient)))


def explain_node(world: World, server: Server) -> list[str]:
    findings = node_findings(world, server)
    if _halted(world, server):
        return _render(world, findings)
    calm = [] if findings else [_("It is healthy, and is waiting for nothing.")]
    return phrasing.wrap(_introduce(Patient(world, server))) + calm + _render(world, findings)


def down_findings(world: World) -> list[Finding]:
    return outage.examine_all(
        [patient for patient in _patients(world) if not patient.node.health.ok]
    )


def explain_down(world: World) -> list[str]:
    """Empty if no running node says that the cluster is down."""
    patients = _patients(world)
    if not (findings := down_findings(world)):
        return []
    lines = []
    if up := [patient.server.name for patient in patients if patient.node.health.ok]:
        text = _("Each node decides for itself. The cluster is ok for {nodes}.")
        lines = phrasing.wrap(text.format(nodes=phrasing.places(world, up)))
    return lines + _render(world, findings)


def explain_no_failover(world: World) -> list[str]:
    """What the replicas whose masters are in trouble are waiting for."""
    return _render(world, [found for p in _patients(world) for found in failover.examine(p)])


def _patients(world: World) -> list[Patient]:
    running = [Patient(world, s) for s in world.servers.values() if s.state == "running"]
    return [patient for patient in running if patient.node.settings.cluster_enabled]


def _halted(world: World, server: Server) -> Finding | None:
    name = phrasing.place(world, server.name)
    if server.process is None:
        text, cure = _("{node} is not running."), f":start {name}"
    elif server.process.frozen:
        text = _("{node} is frozen. Its connections stay open, but it reads and answers nothing.")
        cure = f":thaw {name}"
    elif server.process.busy:
        text = _("{node} is busy with one command, and answers nothing else until it is done.")
        return Finding(text.format(node=name), (server.trouble,), ((":run 10s",),))
    else:
        return None
    return Finding(text.format(node=name), (server.trouble,), ((cure, ":run 3s"),))


def _introduce(patient: Patient) -> str:
    myself = patient.node.view.myself
    if not patient.node.settings.cluster_enabled:
        return patient.say(_("{node} is not in cluster mode."))
    if myself.master:
        return patient.say(_("{node} is a replica of {master}."), master=myself.master)
    if myself.flags.replica:
        return patient.say(_("{node} is a replica, but does not know its master."))
    if not myself.slots:
        return patient.say(_("{node} is a master with no slots, so it has no keys and no vote."))
    return patient.say(
        _("{node} is the master of {slots}."), slots=phrasing.slot_list(myself.slots)
    )


def _render(world: World, findings: Iterable[Finding]) -> list[str]:
    """A cause or a cure that several findings share is given only once."""
    lines: list[str] = []
    given: set[object] = set()
    findings = list(dict.fromkeys(findings))
    for finding in findings[:MAX_FINDINGS]:
        lines += phrasing.wrap(finding.text, "- ")
        events = filter(None, map(world.journal.get, finding.causes))
        actions = {action.id: action for event in events for action in actions_behind(world, event)}
        causes = [
            f"{clause(world, action)} (#{number})"
            for number, action in sorted(actions.items())[-MAX_CAUSES:]
            if number not in given
        ]
        if causes:
            lines += phrasing.wrap(_("Cause: {causes}.").format(causes="; ".join(causes)), "  ")
        cures = [cure for cure in finding.cures if cure not in given]
        indent = cell_len(_("Try:")) + 2
        for index, cure in enumerate(cures):
            heading = _("Or:") if index else _("Try:")
            lines += [f"  {pad('' if n else heading, indent)}{line}" for n, line in enumerate(cure)]
        given.update(actions, cures)
    if len(findings) > MAX_FINDINGS:
        lines.append(_("… and {count} more.").format(count=len(findings) - MAX_FINDINGS))
    return list(map(printable, lines))
