"""Moving through the session's history, and saving it."""

from __future__ import annotations

from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from lab.console.history import session_file
from lab.console.lines import read_count, read_duration, seconds
from lab.console.verbs.verb_table import Scope, verb
from lab.errors import LabError
from lab.i18n import N_, _

if TYPE_CHECKING:
    from lab.console.history.session import Session


def _arrived(session: Session) -> str:
    text = _("The time is {time}.") if not session.in_past else _("Back at {time}, of {end}.")
    return text.format(time=seconds(session.world.now_ms), end=seconds(session.end_ms))


@verb(":rewind TIME", N_("Go back in time. Acting there starts a branch."), Scope.TRAVELS)
def rewind(session: Session, duration: str) -> str:
    session.seek(session.world.now_ms - read_duration(duration))
    return _arrived(session)


@verb(":back", N_("Go back to the previous packet or decision."), Scope.TRAVELS)
def back(session: Session) -> str:
    world = session.world
    packets = (packet.arrived_ms - world.clock.origin_ms for packet in world.network.packets)
    events = (event.at_ms for event in world.journal.events)
    session.seek(max((at for at in chain(packets, events) if at < world.now_ms), default=-1))
    return _arrived(session)


@verb(":seek TIME|end", N_("Go to a moment of this timeline, earlier or later."), Scope.TRAVELS)
def seek(session: Session, moment: str) -> str:
    session.seek(session.end_ms if moment.lower() == "end" else read_duration(moment))
    return _arrived(session)


@verb(":undo", N_("Take back the last line."), Scope.TRAVELS)
def undo(session: Session) -> str:
    return _("Took back {line}").format(line=session.undo())


@verb(":redo", N_("Run the next line of this timeline again."), Scope.TRAVELS)
def redo(session: Session) -> str:
    return _("Ran {line}").format(line=session.redo())


@verb(":branch [NUMBER]", N_("List the futures left behind, or return to one."), Scope.TRAVELS)
def branch(session: Session, number: str = "") -> str:
    if not session.branches:
        raise LabError(_("There is no other branch. Rewind and act to start one."))
    if number:
        session.switch_branch(read_count(number, len(session.branches)) - 1)
        return _arrived(session)
    return "\n".join(
        _("{number}: ends at {time}, after {line}").format(
            number=index, time=seconds(entries[-1].end_ms), line=entries[-1].line[:50]
        )
        for index, entries in enumerate(session.branches, 1)
    )


@verb(":save FILE", N_("Write this session to a file."), Scope.LOOKS)
def save(session: Session, file: str) -> str:
    if not session.may_write_files:
        raise LabError(_("Files cannot be written from here."))
    session_file.write(Path(file).expanduser(), session.recording())
    return _("Saved {file}. Open it with: lab open {file}").format(file=file)
