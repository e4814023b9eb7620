"""The blanks in a template, such as {node}, and whether an event's facts can fill them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from string import Formatter


@cache
def blanks_in(template: str) -> frozenset[str]:
    return frozenset(name for _text, name, _spec, _mode in Formatter().parse(template) if name)


def can_fill(template: str, facts: Mapping[str, object]) -> bool:
    return blanks_in(template) <= facts.keys()
