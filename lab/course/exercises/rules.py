"""A student's function in place of one of the protocol's rules.

It answers with a plain bool or number. If it raises, or answers with anything else, the node takes
that as a refusal and carries on, so that the run can still be replayed, and the fault is reported.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from lab.course.exercises.code import describe, load_module
from lab.errors import LabError
from lab.i18n import _
from lab.node.profiles import Rules
from lab.protocol.events import Verdict

DELAY_RULE = "election_delay_ms"
REPLACEABLE = ("should_declare_fail", "should_vote", DELAY_RULE, "claim_wins")
OWN_RULE = "own_rule"  # the reason given where the student's verdict is not Redis's
MAX_DELAY_MS = 3_600_000

OnFault = Callable[[str], object]


def rules_of(module: ModuleType, on_fault: OnFault) -> Rules:
    path = Path(module.__file__ or "")
    own = {
        name: _adapt(name, getattr(module, name), path, on_fault)
        for name in REPLACEABLE
        if hasattr(module, name)
    }
    if not own:
        raise LabError(
            _("{file} defines no rule. The rules are {names}.").format(
                file=path.name, names=", ".join(REPLACEABLE)
            )
        )
    return Rules(**own)


def load_rules(path: Path, on_fault: OnFault) -> Rules:
    try:
        module = load_module(path)
    except (Exception, SystemExit) as error:
        raise LabError(describe(error, path)) from None
    return rules_of(module, on_fault)


def _adapt(
    name: str, function: Callable[..., object], path: Path, on_fault: OnFault
) -> Callable[..., Any]:
    original = getattr(Rules(), name)

    def ask(*facts: object) -> int:
        try:
            return _checked(name, function(*facts))
        except (Exception, SystemExit) as error:
            call = f"{name}({', '.join(map(repr, facts))})"
            on_fault(describe(error, path) + "\n" + _("A node had asked {call}").format(call=call))
            return 0

    def decide(*facts: object) -> Verdict:
        granted, usual = bool(ask(*facts)), original(*facts)
        return usual if granted == usual.granted else Verdict(granted, OWN_RULE, usual.facts)

    return ask if name == DELAY_RULE else decide


def _checked(name: str, answer: object) -> int:
    if name == DELAY_RULE:
        if isinstance(answer, int | float) and 0 <= answer <= MAX_DELAY_MS:
            return int(answer)
        complaint = _("{name} must return milliseconds, from 0 up to an hour, not {answer}.")
    elif isinstance(answer, int) and answer in (0, 1):
        return answer
    else:
        complaint = _("{name} must return True or False, not {answer}.")
    raise LabError(complaint.format(name=name, answer=repr(answer)[:60]))
