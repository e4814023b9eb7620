"""What was sent and learned during the last line, above the plot of who knows."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from rich.cells import cell_len

from lab.console.history.session import Session
from lab.explain.cells import clip
from lab.explain.story.beats import Beat, Role
from lab.explain.story.mark import Mark
from lab.explain.story.rumour import Rumour, Topic, fresh, topic_of
from lab.explain.story.telling import tell
from lab.explain.wrapping import breaks, rows_of
from lab.i18n import N_, _
from lab.sim.names import short_name
from lab.sim.world import World
from lab.tui.panels.sheet_panel import SheetPanel
from lab.views import rumour as rumour_view
from lab.views.sheet import BLANK, Row, Sheet, Span, Tone

TONES: dict[Role, Tone] = {
    "packet": "strong",
    "detail": "",
    "news": "warn",
    "moral": "",
    "routine": "dim",
    "lull": "strong",
}
MIN_PLOT_ROWS = 2
TIMED_WIDTH = 40  # any narrower, and the times would cost more rows than they are worth
HANG = " "


class StoryPanel(SheetPanel):
    NAME = "story"
    TITLE = N_("Story")
    HELP = N_(
        "Who sent what to whom, why, and what was learned. Ctrl+X goes to the next news, Ctrl+S "
        "to the next packet and Ctrl+R through one round. Under it, how many nodes knew a rumour "
        "after each round: ● holds it, ◐ has only heard, ○ does not know. Choose a piece of news "
        "to keep following it, and type :rumour off to stop."
    )

    _told_from: Mark | None = None

    def show(self, session: Session, selected: str) -> None:
        """Each line's story is read from its top."""
        self._afresh |= session.console.line_began != self._told_from
        self._told_from = session.console.line_began
        super().show(session, selected)

    def sheet(self, session: Session, selected: str, words: str, width: int) -> Sheet:
        world, console, height = session.world, session.console, self.view.size.height
        beats = tell(world, console.line_began, console.focus)
        story = [row for beat in beats for row in _rows(world, beat, width)]
        if not console.focus:
            invitation = _("Try :news (Ctrl+X) for the next news, or :step for the next packet.")
            story += [BLANK] * bool(story) + _wrapped(invitation, "dim", width)
        if (rumour := session.rumour if session.following else fresh(world)) is None:
            return story
        if (room := height - len(story)) <= MIN_PLOT_ROWS:  # on top, where it cannot scroll away
            runs = _following(world, rumour.topic, rumour.about)
            return [replace(rumour_view.in_one_row(rumour, width), runs=runs), *story]
        plot = _who_knows(world, rumour, width, room)
        return story + [BLANK] * (room - len(plot)) + plot


def _wrapped(text: str, tone: Tone, width: int) -> Sheet:
    return [Row([Span(row, tone)]) for row in rows_of(text, width)]


def _following(world: World, topic: Topic, about: str) -> str:
    return f":rumour {short_name(world, about)} {topic}"


def _rows(world: World, beat: Beat, width: int) -> Sheet:
    """A piece of news is a link to its rumour."""
    rumour = next(filter(None, map(topic_of, reversed(beat.events))), None)
    runs = _following(world, *rumour) if rumour else ""
    time = f"{beat.at_ms / 1000:.3f} " if beat.has_moment and width >= TIMED_WIDTH else ""
    rows = []
    for role, text in beat.phrases:
        whole = time + text
        cuts = [len(time), *breaks(whole, width, len(HANG)), len(whole)]
        for start, end in pairwise(cuts):
            lead = time if start == cuts[0] else HANG
            rows.append(
                Row([Span(lead, "dim"), Span(whole[start:end].rstrip(), TONES[role])], runs=runs)
            )
        time = ""
    return rows


def _who_knows(world: World, rumour: Rumour, width: int, room: int) -> Sheet:
    """As much of the plot as there is room for."""
    runs = _following(world, rumour.topic, rumour.about)
    title = clip(_("Who knows: {rumour}").format(rumour=rumour.label), width - 1)
    rule = "─" * (width - cell_len(title) - 1)
    sheet = [Row([Span(f"{title} ", "strong"), Span(rule, "dim")], runs=runs)]
    sheet += rumour_view.plot(rumour, width, min(room - 1, rumour_view.PLOT_ROWS))
    for text in rumour_view.captions(world, rumour):
        if len(sheet) + len(rows := _wrapped(text, "dim", width)) <= room:
            sheet += rows
    return sheet
