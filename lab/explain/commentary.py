"""A few lines on what the cluster did while a console line ran."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from lab.explain import phrasing
from lab.explain.sentences import is_notable, sentence
from lab.explain.why import is_action
from lab.i18n import _
from lab.protocol.events import Event
from lab.sim.world import World

if TYPE_CHECKING:
    from lab.explain.story.beats import Beat

MAX_LINES = 16
ECHO_MS = 2000


def story_lines(story: Iterable[Beat]) -> list[str]:
    lines = []
    for beat in story:
        time = f"{beat.at_ms / 1000:.3f} s " if beat.has_moment else ""
        first, *rest = (phrase.text for phrase in beat.phrases)
        lines += [time + first, *(" " * len(time) + text for text in rest)]
    return lines


def commentary(
    world: World, events: Iterable[Event], story: Iterable[Beat] | None = None
) -> list[str]:
    """The line's story, if it tells one. Otherwise its notable events, without what the user did.

    Nodes that do the same thing share a line.
    """
    if story is not None:
        return story_lines(story)
    groups: list[list[Event]] = []
    latest: dict[tuple[str, str, str], list[Event]] = {}
    for event in events:
        if is_notable(event) and not is_action(event):
            gist = event.kind, event.subject, event.reason
            group = latest.get(gist, [])
            if not (group and _is_echo(world, event, group)):
                groups.append(group := [])
                latest[gist] = group
            group.append(event)
    if (hidden := len(groups) - MAX_LINES) <= 1:
        return [_line(world, group) for group in groups]
    first, last = groups[: MAX_LINES // 2], groups[-MAX_LINES // 2 :]
    gap = _("… {count} more, which :events all lists").format(count=hidden)
    return [*(_line(world, g) for g in first), gap, *(_line(world, g) for g in last)]


def _is_echo(world: World, event: Event, group: list[Event]) -> bool:
    first = group[0]
    if event.at_ms - first.at_ms > ECHO_MS or any(other.node == event.node for other in group):
        return False
    timed = "waited_ms" in event.facts  # which differs by a few milliseconds from node to node
    return timed or sentence(world, replace(event, node=first.node)) == sentence(world, first)


def _line(world: World, group: list[Event]) -> str:
    first, *others = group
    text = phrasing.with_others(world, sentence(world, first), others)
    return f"{phrasing.moment(first.at_ms)} {text}"
