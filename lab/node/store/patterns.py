r"""Redis's glob patterns, as in KEYS, SCAN, CONFIG GET and PSUBSCRIBE.

`*` is any run of bytes, `?` any one byte, `[a-c]` and `[^a-c]` a choice, and `\` makes the next
byte ordinary. No pattern is malformed: a `[` that is never closed runs to the end. Empty text
matches only the empty pattern, not even `*`.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

_TOKEN = re.compile(
    rb"\[ (?P<negated> \^?+ ) (?P<choices> (?: \\. | [^\]]-. | [^\]] )*+ ) \]? | \\?.",
    re.VERBOSE | re.DOTALL,
)
_CHOICE = re.compile(rb"\\(.)|(.)-(.)|(.)", re.DOTALL)


def matches(pattern: bytes, text: bytes, *, ignore_case: bool = False) -> bool:
    if not text:
        return not pattern
    return _compiled(pattern, ignore_case).fullmatch(text) is not None


def selects(pattern: bytes, name: bytes) -> bool:
    """Whether KEYS or SCAN lists this name. For them a lone `*` includes the empty name."""
    return pattern == b"*" or matches(pattern, name)


def select(pattern: bytes, names: Iterable[bytes]) -> Iterator[bytes]:
    """The names that match, for searching many at once."""
    return filter(_compiled(pattern, False).fullmatch, names)


@lru_cache(maxsize=256)
def _compiled(pattern: bytes, ignore_case: bool) -> re.Pattern[bytes]:
    pieces: list[list[bytes]] = [[]]
    for token in _TOKEN.finditer(pattern):
        if token[0] == b"*":
            pieces.append([])
        else:
            pieces[-1].append(_one_byte(token))
    expression, *after_stars = map(b"".join, pieces)
    if after_stars:
        # The earliest place for a piece between two stars is always the best. Atomic groups never
        # try another, which is what keeps `*a*a*a*a*b` from taking exponential time.
        expression += b"".join(b"(?>.*?%b)" % piece for piece in after_stars[:-1])
        expression += b".*" + after_stars[-1]
    return re.compile(expression, re.DOTALL | (re.IGNORECASE if ignore_case else 0))


def _one_byte(token: re.Match[bytes]) -> bytes:
    if token[0] == b"?":
        return b"."
    if token["choices"] is None:
        return re.escape(token[0][-1:])
    if not token["choices"]:
        return b"." if token["negated"] else b"(?!)"
    ranges = (sorted(b"".join(ends)) for ends in _CHOICE.findall(token["choices"]))
    choices = b"".join(rb"\x%02x-\x%02x" % (ends[0], ends[-1]) for ends in ranges)
    return b"[%b%b]" % (token["negated"], choices)
