"""A node's current epoch never falls, while it keeps its nodes.conf and is not reset."""

from itertools import pairwise

from lab.chaos.trial import Trial


def check(trial: Trial) -> str | None:
    for node_id, epochs in trial.epochs.items():
        for before, after in pairwise(epochs):
            if after < before:
                name = trial.world.fleet.homes[node_id]
                return f"the current epoch of {name} fell from {before} to {after}"
    return None
