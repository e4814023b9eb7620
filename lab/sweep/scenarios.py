"""What a sweep does to the cluster: a script of console lines, or one of a few built in."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from lab.errors import LabError
from lab.files import read_text
from lab.i18n import N_, _
from lab.sim.world import World
from lab.views.availability import served_slots
from lab.views.layout import Layout

WRITES_PER_SECOND = 50
STALL_S = 3
FAULT_TIMEOUTS = 2  # of the longest node timeout, so that the slowest failover fits
FAULT_MARGIN_S = 5
RECOVERY_S = 12  # for a node that is back to rejoin and sync

_WORKLOAD = f":workload rate={WRITES_PER_SECOND} writes=100"
BUILT_IN = {
    "isolate": (
        N_("A master is cut off for {fault_s} s, with an application that writes {rate} a second."),
        (_WORKLOAD + " side={master}", ":partition {master}", ":run {fault_s}s", ":heal"),
    ),
    "crash": (
        N_("A master crashes under {rate} writes a second, and is restarted {fault_s} s later."),
        (_WORKLOAD, ":kill {master}", ":run {fault_s}s", ":start {master}"),
    ),
    "stall": (
        N_("A master stalls for {stall_s} s under {rate} writes a second."),
        (_WORKLOAD, ":freeze {master}", ":run {stall_s}s", ":thaw {master}"),
    ),
}


@dataclass(frozen=True)
class Scenario:
    name: str
    description: str
    lines: tuple[str, ...]
    is_built_in: bool  # if so, `{master}` in its lines is still to be filled in

    def lines_for(self, world: World) -> list[str]:
        if not self.is_built_in:
            return list(self.lines)
        if not served_slots(world):
            raise LabError(_("The cluster takes no writes even before the fault."))
        layout = Layout.of_world(world)
        master = max(layout.masters, key=lambda master: bool(layout.heirs_of(master)))
        return [line.format(master=master.address) for line in self.lines]


def find_scenario(name: str, longest_timeout_ms: int) -> Scenario:
    if name in BUILT_IN:
        description, (workload, *fault) = BUILT_IN[name]
        fault_s = FAULT_TIMEOUTS * longest_timeout_ms // 1000 + FAULT_MARGIN_S
        facts = {"fault_s": fault_s, "stall_s": STALL_S, "rate": WRITES_PER_SECOND}
        lines = (workload, ":run 1s", *fault, f":run {RECOVERY_S}s")
        filled = tuple(line.format(master="{master}", **facts) for line in lines)
        return Scenario(name, _(description).format(**facts), filled, is_built_in=True)
    if name.isalpha() and not os.path.exists(name):
        problem = _("There is no file or scenario {name!r}. The scenarios are {known}.")
        raise LabError(problem.format(name=name, known=", ".join(BUILT_IN)))
    return Scenario(name, name, tuple(read_text(Path(name)).split("\n")), is_built_in=False)
