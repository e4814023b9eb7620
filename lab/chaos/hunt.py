"""Trying a seed, and boiling a failure down to the few lines that it needs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from lab.chaos.invariants import INVARIANTS
from lab.chaos.storm import Storm
from lab.chaos.trial import Trial
from lab.console.history.recording import Recording
from lab.node.profiles import Rules


@dataclass(frozen=True)
class Violation:
    seed: int
    invariant: str
    what: str
    lines: list[str]
    recording: Recording


def try_seed(seed: int, rules: Rules | None = None) -> Violation | None:
    storm = Storm(seed)
    trial = Trial(storm.setup, rules)
    return judge(trial, storm.lines(trial.session), INVARIANTS)


def shrink(violation: Violation, rules: Rules | None = None) -> Violation:
    """Drop lines, many at a time and then one by one, while the same invariant still breaks."""
    size = len(violation.lines) // 2
    while size:
        before = violation
        for start in reversed(range(0, len(violation.lines), size)):
            fewer = violation.lines[:start] + violation.lines[start + size :]
            trial = Trial(violation.recording.setup, rules)
            if len(fewer) < len(violation.lines):
                violation = judge(trial, fewer, [violation.invariant]) or violation
        if violation is before:
            size //= 2
    return violation


def judge(trial: Trial, lines: Iterable[str], invariants: Iterable[str]) -> Violation | None:
    trial.play(lines)
    for name in invariants:
        if what := INVARIANTS[name](trial):
            return Violation(
                trial.world.setup.seed, name, what, trial.lines, trial.session.recording()
            )
    return None
