"""After healing, with no slot open, the nodes that kept their identity come to agree.

They agree on each other's roles, suspect none of each other, and know who holds every slot that
one of them claims. Nothing is promised about a slot that nobody claims any more, or about a node
whose identity was wiped.
"""

from lab.chaos.trial import Trial

EXTRA_SETTLINGS = 5


def check(trial: Trial) -> str | None:
    for _ in range(EXTRA_SETTLINGS):
        if _disagreement(trial) is None:
            return None
        trial.settle()
    return _disagreement(trial)


def _disagreement(trial: Trial) -> str | None:
    members = trial.members()
    for name, node in members:
        itself = node.view.myself
        for observer_name, observer in members:
            seen = observer.view.peers[itself.id]
            if seen.flags.failing:
                return f"{observer_name} still thinks that {name} is failing"
            if (seen.master and seen.master.id) != (itself.master and itself.master.id):
                return f"{observer_name} is wrong about the role of {name}"
            if unknown := itself.slots - seen.slots:
                return f"{observer_name} does not give {name} the slots that it claims: {unknown}"
    return None
