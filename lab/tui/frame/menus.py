"""The lists to choose from. Textual's command palette shows them, so each can be searched."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from lab.course.panel_names import PanelName
from lab.i18n import N_, _
from lab.protocol.events import Kind
from lab.sim.names import short_name
from lab.tui.frame.controls import key_names, offered
from lab.tui.panels.node import actions_on
from lab.tui.panels.tab_order import TITLES
from lab.tui.playback.driver import SPEEDS, Driver

MILESTONES = {
    Kind.PFAIL: N_("a node suspects another"),
    Kind.FAIL: N_("the masters agree that a node has failed"),
    Kind.ELECTION_STARTED: N_("a replica asks for votes"),
    Kind.VOTE_GRANTED: N_("a master votes"),
    Kind.PROMOTED: N_("a replica becomes a master"),
    Kind.CLUSTER_DOWN: N_("a node stops serving keys"),
    Kind.CLUSTER_OK: N_("a node serves keys again"),
    Kind.WRITES_LOST: N_("acknowledged writes vanish"),
}


class Choice(NamedTuple):
    name: str
    action: str  # of the workbench


class Situation(NamedTuple):
    """What the choices depend on."""

    driver: Driver
    panels: list[PanelName]
    selected: str


Menu = Iterator[Choice]


def _everything(now: Situation) -> Menu:
    for control in offered(now.driver):
        name = (
            f"{_(control.summary)}  ({key_names(control)})" if control.keys else _(control.summary)
        )
        yield Choice(name, control.action)
    for panel in now.panels:
        yield Choice(_("Show {panel}").format(panel=_(TITLES[panel])), f"panel({panel!r})")
    world = now.driver.session.world
    if server := world.servers.get(now.selected):
        for label, line in actions_on(world, server).items():
            yield Choice(f"{label}  ({line})", f"line({line!r})")


def _events() -> Iterator[tuple[Kind, str]]:
    yield from ((kind, f"{kind}: {_(meaning)}") for kind, meaning in MILESTONES.items())
    yield from ((kind, str(kind)) for kind in Kind if kind not in MILESTONES)


def _until(now: Situation) -> Menu:
    for kind, name in _events():
        yield Choice(name, f"line(':until {kind}')")


def _pause_on(now: Situation) -> Menu:
    for kind, name in _events():
        tick = "✓" if kind in now.driver.pause_on else " "
        yield Choice(f"{tick} {name}", f"toggle_pause_on('{kind}')")


def _seen_by(now: Situation) -> Menu:
    world = now.driver.session.world
    yield Choice(_("everyone"), "see_as('')")
    for name in world.servers:
        yield Choice(short_name(world, name), f"see_as({name!r})")


def _speed(now: Situation) -> Menu:
    for index, speed in enumerate(SPEEDS):
        notches = index - SPEEDS.index(now.driver.speed)
        yield Choice(f"{speed:g}×", f"speed({notches})")


MENUS: dict[str, tuple[str, Callable[[Situation], Menu]]] = {
    "everything": (N_("What would you like to do?"), _everything),
    "until": (N_("Run until…"), _until),
    "pause_on": (N_("Pause playback on…"), _pause_on),
    "seen_by": (N_("Draw the topology as seen by…"), _seen_by),
    "speed": (N_("Play at…"), _speed),
}
