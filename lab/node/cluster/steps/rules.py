"""The protocol's decisions, gathered so that any one of them can be replaced.

Each is a small function from facts to a verdict, and is written in the chapter that acts on it.
`Rules(should_vote=mine)` is Redis's own rules, but for that one.
"""

from __future__ import annotations

from dataclasses import dataclass

from lab.node.cluster.claims import ClaimRules
from lab.node.cluster.election import ElectionRules
from lab.node.cluster.failure import FailureRules
from lab.node.cluster.health import HealthRules
from lab.node.cluster.voting import VotingRules


@dataclass(frozen=True)
class Rules(ClaimRules, VotingRules, ElectionRules, HealthRules, FailureRules):
    pass
