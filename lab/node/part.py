"""How a part of a node is declared: the fields that it is given, and then those that it keeps."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

Class = TypeVar("Class")


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def part(cls: type[Class]) -> type[Class]:
    """A dataclass with fixed attributes, which equals only itself."""
    return dataclass(slots=True, eq=False, repr=False)(cls)
