"""Where a run's randomness comes from."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random


@dataclass(slots=True)
class Generators:
    """Each program draws from a generator of its own, so that none disturbs another."""

    seed: int
    made: int = 0

    def next(self) -> Random:
        self.made += 1
        return Random(f"{self.seed}/{self.made}")
