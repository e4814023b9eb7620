"""A shell line as stages of words, by bash's rules for quotes and braces.

`{0..5460}`, `{a,b}` and `$(...)` are expanded. Whatever else a shell would act on is refused, so
that a line never means one thing here and another in a terminal.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable
from itertools import product
from math import prod

from lab.errors import LabError
from lab.i18n import _

MAX_WORDS = 100_000
MAX_EXPANDED_CHARS = 5_000_000

Substitute = Callable[[list[str]], list[str]]  # a command's words, to the words that it prints

_PIECE = re.compile(
    r"""(?P<space> \s+ (?:2>&1(?!\S)\s*)? )
      | (?P<operator> \|(?!\|) | <<< )
      | (?P<quote>"?) \$\( (?P<command> [^()$`]* ) \) (?P=quote)
      | ' (?P<single> [^']* ) '
      | " (?P<double> (?: [^"\\$`] | \\. | \$(?![\w({]) )*+ ) "
      | \\ (?P<escaped> . )
      | \{ (?P<first> -?[0-9]{1,9} ) \.\. (?P<last> -?[0-9]{1,9} ) \}
      | \{ (?P<choices> [\w.:-]*+ (?: , [\w.:-]*+ )++ ) \}
      | (?P<plain> [^\s'"\\$`|&;<>(){]+ | \{ | \$(?![\w({'"]) )""",
    re.VERBOSE,
)


def split_stages(line: str, substitute: Substitute) -> list[list[str]]:
    """The words of each stage between pipes. `a <<< b` is read as `echo b | a`."""
    stages: deque[list[str]] = deque([[]])
    stage = stages[0]
    word: list[list[str]] = []  # its pieces, each with the texts that it expands to
    position = count = 0
    line += " "
    while position < len(line):
        piece = _PIECE.match(line, position)
        if piece is None:
            raise _refusal(line[position:].rstrip())
        position = piece.end()
        if not (piece["space"] or piece["operator"]):
            word.append(_expand(piece, substitute))
            _check_size(count + len(word[-1]) * len(word) // 2, 0)
            continue
        if word:
            count += prod(map(len, word))
            _check_size(count, count * sum(len(max(texts, key=len, default="")) for texts in word))
            stage += map("".join, product(*word))
            word = []
        if piece["operator"] == "|":
            stages.append(stage := [])
        elif piece["operator"]:
            stages.appendleft(stage := ["echo"])
    if not all(stages):
        raise LabError(_("A pipe needs a command on each side."))
    return list(stages)


def numbers(first: int, last: int, step: int) -> list[str]:
    wanted = range(first, last + step, step)
    _check_size(len(wanted), 0)
    return list(map(str, wanted))


def _expand(piece: re.Match[str], substitute: Substitute) -> list[str]:
    if piece["command"] is not None:
        first, *rest = split_stages(piece["command"], substitute)
        words = substitute([*first, "|"] if rest else first)
        return [" ".join(words)] if piece["quote"] else words
    if piece["first"]:
        first_number, last_number = int(piece["first"]), int(piece["last"])
        return numbers(first_number, last_number, 1 if first_number <= last_number else -1)
    if piece["choices"]:
        return piece["choices"].split(",")
    if piece["double"] is not None:
        return [re.sub(r'\\(["\\$`])', r"\1", piece["double"])]
    return [piece["single"] or piece["escaped"] or piece["plain"] or ""]


def _check_size(words: int, characters: int) -> None:
    if words > MAX_WORDS or characters > MAX_EXPANDED_CHARS:
        raise LabError(
            _("A line can expand to {words} words and {characters} characters at most.").format(
                words=MAX_WORDS, characters=MAX_EXPANDED_CHARS
            )
        )


def _refusal(rest: str) -> LabError:
    if rest[0] == "'" or (rest[0] == '"' and not re.match(r'"[^"]*[$`]', rest)):
        message = _("Unbalanced quotes: the {quote} that opens a word is never closed.")
        return LabError(message.format(quote=rest[0]))
    if re.match(r"<[^<>]+>", rest):
        message = _("{text} is a placeholder. For a node's id, write its port, as in <7001>.")
        return LabError(message.format(text=rest[: rest.index(">") + 1][:60]))
    if rest[0] in "<>":
        message = _("The lab reads and writes no files, so it cannot do {text}")
    elif rest[0] in '$`"':
        message = _("The lab has no shell to expand {text}. Write the value, or single-quote it.")
    else:
        message = _("The lab runs one command a line and has no shell, so it cannot do {text}")
    return LabError(message.format(text=rest[:40]))
