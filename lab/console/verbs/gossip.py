"""Following gossip: the story of the last line, and one rumour.

What tells them is imported when it is first used, because `lab run` must start quickly.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from lab.console.console import Console
from lab.console.verbs.verb import Scope, verb
from lab.errors import LabError
from lab.explain import phrasing
from lab.explain.commentary import story_lines
from lab.i18n import N_, _
from lab.sim import names
from lab.views.sheet import CONSOLE_WIDTH, plain

if TYPE_CHECKING:
    from lab.explain.story.rumour import Rumour


@dataclass(frozen=True)
class Following:
    """What `:rumour` found. The session follows it from then on."""

    output: str
    about: str = ""
    rumour: Rumour | None = None


@verb(":story", N_("Tell what was sent and learned during the last line."), Scope.LOOKS)
def story(console: Console) -> str:
    from lab.explain.story.telling import tell

    lines = story_lines(tell(console.world, console.line_began, console.focus))
    return "\n".join(lines) or _("Nothing was sent or decided. Try :step, :round or :news.")


@verb(
    ":rumour [NODE|off] [new|silent|failed|owner]",
    N_("Follow the latest news of a node: who knows it, since when and from whom."),
    Scope.LOOKS,
)
def rumour(console: Console, node: str = "", topic: str = "") -> Following:
    from lab.explain.story.rumour import Topic, latest
    from lab.views.rumour import rumour_sheet

    world, topic = console.world, topic.lower()
    if node.lower() == "off" and not topic:
        return Following(_("No rumour is followed now. Stepping shows the latest."))
    if node.lower() in tuple(Topic) and not topic:
        node, topic = "", node.lower()
    if topic not in ("", *Topic):
        raise LabError(_("A rumour is one of: {topics}.").format(topics=", ".join(Topic)))
    about = node and names.find_server(world, node).name
    if found := latest(world, about, Topic(topic) if topic else None):
        return Following(plain(rumour_sheet(world, found, CONSOLE_WIDTH)), found.about, found)
    if topic:
        nothing = _("There has been no such news.")
    elif about:
        nothing = _("There has been no news of {node}.").format(node=phrasing.place(world, about))
    else:
        nothing = _("There has been no news.")
    advice = _("A rumour starts when a node joins, falls silent, fails or takes slots.")
    return Following(f"{nothing}\n{advice}", about)


VERBS = (story, rumour)
