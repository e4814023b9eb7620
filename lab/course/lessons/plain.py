"""A lesson as a conversation in plain lines, for screen readers and pipes.

Nothing is drawn and nothing moves. Where the screen would bring a panel forward, this names the
verb that prints it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

from lab.console.history.session import Result
from lab.course.lessons import wording
from lab.course.lessons.model import Do, Predict, Watch
from lab.course.lessons.player import Player
from lab.errors import LabError
from lab.explain.commentary import commentary
from lab.i18n import N_, _

HELP = N_(
    "Press Enter to go on. Any Redis command or :verb runs on the cluster."
    " You can also type hint, show, again, back, repeat or quit."
)
PANEL_VERBS = {"logs": ":log NODE", "node": ":why NODE"}


class Conversation:
    def __init__(self, player: Player, say: Callable[[str], None]) -> None:
        self.player, self._say = player, say
        self._told: list[str] = []

    def begin(self) -> None:
        lesson = self.player.lesson
        self._say(f"{lesson.title}\n{wording.goal(lesson)}\n{_(HELP)}")
        if not lesson.on_call:
            self._show(self.player.prelude)
        self._open()

    @property
    def prompt(self) -> str:
        player = self.player
        return _("Your guess: ") if player.awaits_guess else player.session.console.prompt

    def hear(self, line: str) -> None:
        player, word = self.player, line.strip().lower()
        moves = {"again": player.restart, "back": player.back}
        try:
            if word in moves:
                moves[word]()
                self._open()
            elif word == "repeat":
                self._open()
            elif word in ("hint", "show"):
                self._help(word)
            elif not word and not player.session.console.asking:
                self._go_on()
            elif wording.is_guess(player, line):
                player.guess(line.strip())
            elif result := player.session.run(line):
                player.observe(result)
                self._show([result], echo=False)
        except LabError as error:
            self._say(str(error))
        if not player.finished:
            self._catch_up()

    def _help(self, word: str) -> None:
        player, step = self.player, self.player.step
        if not isinstance(step, Do):
            self._say(_("This step has no hints and no solution."))
        elif word == "show":
            player.show_me()
            self._say(_("The solution, from the start of this step:"))
        elif player.attempt.hints < len(step.hints):
            player.hint()
        else:
            self._say(_("There are no more hints. Type show to see the solution."))

    def _go_on(self) -> None:
        player = self.player
        if player.attempt.done:
            player.forward()
            self._open()
        elif player.is_watching:
            self._show(filter(None, [player.watch_to_the_end()]))
        elif player.attempt.astray:
            player.restart()
            self._open()
        else:
            self._say(_instruction(player))

    def _open(self) -> None:
        player, step = self.player, self.player.step
        if player.finished:
            self._tell("\n" + "\n".join(text for _tone, text in wording.ending(player)))
            return
        self._tell(f"\n{wording.heading(player)}\n{step.text}")
        self._told = []
        self._catch_up()
        if step.panel and step.panel != "route":  # a route is told as its redirects are
            verb = PANEL_VERBS.get(step.panel, f":{step.panel}")
            self._say(_("To read the panel for this step, type {verb}").format(verb=verb))
        if not player.attempt.done:
            self._say(_instruction(player))

    def _catch_up(self) -> None:
        try:
            self._show(self.player.drain())
        except LabError as error:
            self._say(str(error))
        passages = [text for _tone, text in wording.below_text(self.player, _("Type again"))]
        for text in passages:
            if text not in self._told:
                self._tell(text)
        self._told = passages

    def _tell(self, prose: str) -> None:
        """A screen reader would spell the markup out."""
        self._say(wording.MARKUP.sub(lambda match: match["code"] or match["bold"], prose))

    def _show(self, results: Iterable[Result], echo: bool = True) -> None:
        for result in results:
            events = commentary(self.player.session.world, result.events, result.story)
            lines = [f"> {result.input}" * echo, result.output, *result.notes, *events]
            self._say("\n".join(filter(None, lines)))


def _instruction(player: Player) -> str:
    step = player.step
    if isinstance(step, Predict):
        return _("Type the number of your choice.") if step.choices else _("Type your guess.")
    if isinstance(step, Watch):
        return _("Press Enter to let time pass.")
    return _("Type commands until the goal is met, or type hint or show.")
