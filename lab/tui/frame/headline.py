"""What a person who presses the key for "why" is most likely asking about."""

from __future__ import annotations

from lab.explain.why import is_action
from lab.protocol.events import Kind
from lab.tui.playback.driver import Driver

EVENTS_SEARCHED = 1000
OUTCOMES = (Kind.PROMOTED, Kind.WRITES_LOST, Kind.WRITES_ERASED, Kind.FAIL, Kind.ELECTION_BLOCKED)
UNDER_WAY = (Kind.ELECTION_SCHEDULED, Kind.ELECTION_STARTED)


def why_line(driver: Driver) -> str:
    """Plain :why takes the last event, which after a failover is some bystander's echo of it."""
    session = driver.session
    is_stepping = not driver.time_is_passing and any(
        entry.line == ":step" for entry in session.entries[: session.position.lines_done][-1:]
    )
    if not (session.console.last_exchange or is_stepping):
        for event in reversed(driver.history.latest(EVENTS_SEARCHED)):
            if event.kind in OUTCOMES:
                return f":why #{event.id}"
            if is_action(event) or event.kind in UNDER_WAY:
                break
    return ":why"
