"""Printing a report. Text is never read as markup."""

from __future__ import annotations

import re
from collections.abc import Iterable

from rich.console import Console, RenderableType
from rich.text import Text


def print_all(parts: Iterable[RenderableType]) -> None:
    """A Text marked `no_wrap` is left whole, as a command that is to be copied must be."""
    console = Console(highlight=False, markup=False, emoji=False)
    with console.capture() as capture:
        for part in parts:
            console.print(part, soft_wrap=isinstance(part, Text) and bool(part.no_wrap))
    print(re.sub(r"(?<! ) +\n", "\n", capture.get()), end="")
