"""Reads a list of keys, one to a line, in constant memory.

A line is the key itself, as `redis-cli --scan` writes into a pipe, or the key in redis-cli's
quotes, perhaps numbered as by KEYS. Empty lines and pasted prompts are not keys.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TextIO

from lab.errors import LabError
from lab.files import refuse_binary
from lab.i18n import _
from lab.protocol.quoting import unescape
from lab.protocol.replies import as_bytes

MAX_LINE_CHARACTERS = 100_000
MAX_EXAMPLES = 3

_QUOTED = re.compile(rb'\s*+(?:\d++\) )?"((?:[^"\\]++|\\.)*+)"\s*')
_NOT_A_KEY = re.compile(
    rb"""\s*+ (?: \Z
                | \S+:\d+(?:\[\d+\])?>(?:\s|\Z)             # redis-cli's prompt
                | (?:.{0,200}[\s/\\$#>])?(?:redis|valkey)-cli(?:\.exe)?\s
                | (?:\[?[\w.-]+@.{1,200})?[$#%]\s*\Z        # a shell's, with nothing typed
                | \(empty\ (?:array|list\ or\ set)\)
    )""",
    re.VERBOSE | re.IGNORECASE,
)


@dataclass(slots=True)
class Sightings:
    """How many lines were of one kind, and the first few of them."""

    count: int = 0
    examples: list[tuple[int, bytes]] = field(default_factory=list)

    def add(self, line: int, text: bytes) -> None:
        self.count += 1
        if self.count <= MAX_EXAMPLES:
            self.examples.append((line, text))


class KeyList:
    """Yields (line number, key), and keeps a note of the lines that it had doubts about."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self.skipped = Sightings()
        self.spaced = Sightings()  # a title cannot be told from a key with a space in it

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        lines = iter(partial(self._file.readline, MAX_LINE_CHARACTERS + 1), "")
        for number, line in enumerate(lines, 1):
            text = line.removesuffix("\n")
            if len(text) > MAX_LINE_CHARACTERS or "\0" in text:
                refuse_binary(text, number)
                problem = _("Line {line} is over {limit:,} characters long. Give one key per line.")
                raise LabError(problem.format(line=number, limit=MAX_LINE_CHARACTERS))
            key = as_bytes(text)
            if '"' in text and (quoted := _QUOTED.fullmatch(key)):
                yield number, unescape(quoted[1]) if "\\" in text else quoted[1]
            elif " " not in text and "\t" not in text and text[-1:] not in ">$#":
                yield number, key
            elif not _NOT_A_KEY.match(key):
                if " " in text or "\t" in text:
                    self.spaced.add(number, key)
                yield number, key
            elif text.strip():
                self.skipped.add(number, key)
