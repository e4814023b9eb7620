"""The protocol's decisions, gathered so that any one of them can be replaced.

Each is a small function from facts to a verdict, and is written beside the code that acts on it.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from lab.node.cluster import claims, election, failure, health
from lab.node.cluster.view import View
from lab.protocol.events import Verdict


@dataclass(frozen=True, slots=True)
class Rules:
    should_suspect: Callable[[int, int, int], Verdict] = failure.should_suspect
    should_declare_fail: Callable[[failure.Suspicion], Verdict] = failure.should_declare_fail
    should_clear_fail: Callable[[bool, int, int], Verdict] = failure.should_clear_fail
    is_cluster_up: Callable[[View, bool], Verdict] = health.is_cluster_up
    is_data_fresh: Callable[[int, int, int, int], Verdict] = election.is_data_fresh
    election_delay_ms: Callable[[int, float], int] = election.election_delay_ms
    should_vote: Callable[[election.VoteRequest], Verdict] = election.should_vote
    has_won: Callable[[int, int], Verdict] = election.has_won
    claim_wins: Callable[[claims.Contest], Verdict] = claims.claim_wins
