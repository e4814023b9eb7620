"""The table of the lab's own verbs, which drives dispatch, help and completion."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum, auto
from typing import Any, TypeVar

from lab.errors import LabError
from lab.i18n import _

Handler = TypeVar("Handler", bound=Callable[..., Any])


class Scope(Enum):
    ACTS = auto()  # gets the Console, and is kept in the session
    LOOKS = auto()  # gets the Session, and must change nothing in the simulation
    TRAVELS = auto()  # gets the Session, and moves through its history


@dataclass(frozen=True)
class Verb:
    syntax: str
    summary: str  # untranslated
    scope: Scope
    handler: Callable[..., Any]  # gets the words after the name, and gives text or a Task


VERBS: dict[str, Verb] = {}


def verb(syntax: str, summary: str, scope: Scope = Scope.ACTS) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        VERBS[syntax.split()[0].removeprefix(":")] = Verb(syntax, summary, scope, handler)
        return handler

    return register


def read_verb(line: str) -> tuple[Verb, list[str]]:
    """The verb that a line names and its words, which its handler is sure to accept."""
    words = re.findall(r""""([^"]*)"|'([^']*)'|(\S+)""", re.sub(r", +", ",", line[1:]))
    name, *arguments = ["".join(parts) for parts in words] or [""]
    found = VERBS.get(name.lower())
    if found is None:
        raise LabError(_("There is no verb :{name}.").format(name=name[:40]) + " " + _advice(name))
    try:
        inspect.signature(found.handler).bind(None, *arguments)
    except TypeError:
        raise usage(name) from None
    return found, arguments


def usage(name: str) -> LabError:
    return LabError(_("Write it as {syntax}").format(syntax=VERBS[name.lower()].syntax))


def _advice(name: str) -> str:
    if nearest := get_close_matches(name[:40].lower(), VERBS, n=1, cutoff=0.5):
        return _("Did you mean :{verb}?").format(verb=nearest[0])
    return _(":help lists them.")
