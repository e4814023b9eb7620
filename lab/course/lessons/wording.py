"""What there is to say at each point of a lesson, for the screen and for plain text alike."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from lab.console.lines import is_shell_line
from lab.course.lessons.model import Do, Lesson, Predict, Read, Watch
from lab.course.lessons.player import Player
from lab.course.lessons.progress import Record
from lab.course.lessons.scoring import Score
from lab.i18n import N_, _
from lab.node.profiles import DEFAULT
from lab.protocol.replies import as_bytes

Tone = Literal["prose", "choice", "good", "bad", "hint", "heading", "command"]
Passage = tuple[Tone, str]

KIND_NAMES = {Read: N_("Read"), Predict: N_("Predict"), Do: N_("Your turn"), Watch: N_("Watch")}
ANSWER_CHARS = 120
MARKUP = re.compile(r"`(?P<code>[^`\n]+)`|\*\*(?P<bold>[^*\n]+)\*\*")


def goal(lesson: Lesson) -> str:
    return _("Goal: {goal}").format(goal=lesson.goal)


def heading(player: Player) -> str:
    return _("Step {number} of {count}: {kind}").format(
        number=player.index + 1,
        count=len(player.lesson.steps),
        kind=_(KIND_NAMES[type(player.step)]),
    )


def is_guess(player: Player, line: str) -> bool:
    """While a question is open, commands and verbs are still experiments."""
    step, words = player.step, line.split()
    if not (isinstance(step, Predict) and player.awaits_guess and words):
        return False
    if player.session.console.asking:
        return False
    if step.choices:
        return line.strip() in [str(number + 1) for number in range(len(step.choices))]
    is_command = as_bytes(words[0].lower()) in DEFAULT.commands
    return not (is_command or words[0].startswith(":") or is_shell_line(line))


def below_text(player: Player, restart: str) -> Iterator[Passage]:
    """All that follows a step's own text. `restart` says how to, as in "Press F3"."""
    step, attempt = player.step, player.attempt
    if isinstance(step, Predict):
        yield from _prediction(player, step)
    elif isinstance(step, Do) and not attempt.done:
        for number, hint in enumerate(step.hints[: attempt.hints], 1):
            yield "hint", _("Hint {number}: {hint}").format(number=number, hint=hint)
    if player.is_before_step:
        lost = _("You have gone back to before this step. {restart} to return to it.")
        yield "bad", lost.format(restart=restart)
    elif attempt.astray:
        changed = _(
            "The cluster is no longer as this step expects. {restart} to redo it on a fresh one."
        )
        yield "bad", changed.format(restart=restart)
    elif attempt.done and not isinstance(step, Read):
        if isinstance(step, Do):
            yield "good", _("That is one way.") if attempt.shown else _("Done.")
        if step.then:
            yield "prose", str(step.then)


def _prediction(player: Player, step: Predict) -> Iterator[Passage]:
    attempt = player.attempt
    texts = {str(number): str(choice.text) for number, choice in enumerate(step.choices, 1)}
    if not attempt.done:
        yield from (("choice", f"{number}. {text}") for number, text in texts.items())
    elif len(attempt.answers) == 1:
        guess, answer = (
            texts.get(given) or f"`{' '.join(given.split())[:ANSWER_CHARS]}`"
            for given in (attempt.guess or "", attempt.answers[0])
        )
        if attempt.right:
            yield "good", _("Right: {answer}").format(answer=answer)
        else:
            yield "bad", _("You said: {guess}").format(guess=guess)
            yield "good", _("What happened: {answer}").format(answer=answer)


def ending(player: Player) -> Iterator[Passage]:
    if player.score and (model := player.model_score):
        yield "good", _("Your repair: {score}").format(score=score_text(player.score))
        yield "prose", _("The lesson's own: {score}").format(score=score_text(model))
    yield "heading", _("Remember")
    yield from (("prose", f"- {point}") for point in player.lesson.ending.remember)
    if commands := player.lesson.ending.commands:
        yield "heading", _("On real Redis")
        yield from (("command", command) for command in commands)


def score_text(score: Score) -> str:
    return _("{seconds} s of downtime, lost writes: {count}").format(
        seconds=score.downtime_s, count=score.lost_writes
    )


def standing(record: Record) -> str:
    """How far the learner has got, in a few words."""
    if record.step:
        return _("at step {number}").format(number=record.step + 1)
    if record.score:
        return score_text(record.score)
    return _("done") if record.completed_at else ""


def report(record: Record) -> str:
    parts = [standing(record)]
    if record.guesses:
        right = _("guessed right: {right} of {count}")
        parts.append(right.format(right=sum(record.guesses.values()), count=len(record.guesses)))
    if record.shown:
        parts.append(_("solutions shown: {count}").format(count=len(record.shown)))
    return "; ".join(filter(None, parts))
