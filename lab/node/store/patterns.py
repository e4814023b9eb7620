r"""Redis's glob patterns, as in KEYS, SCAN, CONFIG GET and PSUBSCRIBE.

`*` is any run of bytes, `?` any one byte, `[a-c]` and `[^a-c]` a choice, and `\` makes the next
byte ordinary. No pattern is malformed: a `[` that is never closed runs to the end. Empty text
matches only the empty pattern, not even `*`.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache, partial

_TOKEN = re.compile(
    rb"\[ (?P<negated> \^?+ ) (?P<choices> (?: \\. | [^\]]-. | [^\]] )*+ ) \]? | \\?.",
    re.VERBOSE | re.DOTALL,
)
_SHORT_BYTES = 64  # up to here, one expression that tries a piece at every place is quickest
_CHOICE = re.compile(rb"\\(.)|(.)-(.)|(.)", re.DOTALL)


def matches(pattern: bytes, text: bytes, *, ignore_case: bool = False) -> bool:
    if not text:
        return not pattern
    return bool(_matcher(pattern, ignore_case)(text))


def selects(pattern: bytes, name: bytes) -> bool:
    """Whether KEYS or SCAN lists this name. For them a lone `*` includes the empty name."""
    return pattern == b"*" or matches(pattern, name)


def select(pattern: bytes, names: Iterable[bytes]) -> Iterator[bytes]:
    """The names that match, for searching many at once."""
    return filter(_matcher(pattern, False), names)


@lru_cache(maxsize=256)
def _matcher(pattern: bytes, ignore_case: bool) -> Callable[[bytes], object]:
    pieces: list[list[bytes]] = [[]]  # between the stars, with an expression for each byte
    for token in _TOKEN.finditer(pattern):
        if token[0] != b"*":
            pieces[-1].append(_one_byte(token[0], token["negated"], token["choices"]))
        elif pieces[-1] or len(pieces) == 1:
            pieces.append([])
    compiled = partial(re.compile, flags=re.DOTALL | (re.IGNORECASE if ignore_case else 0))
    if len(pattern) > _SHORT_BYTES:
        return partial(_matches_piecewise, pieces, sum(map(len, pieces)), cache(compiled))
    expression, *after_stars = map(b"".join, pieces)
    if after_stars:
        # The earliest place for a piece between two stars is always the best. Atomic groups never
        # try another, which is what keeps `*a*a*a*a*b` from taking exponential time.
        expression += b"".join(b"(?>.*?%b)" % piece for piece in after_stars[:-1])
        expression += b".*" + after_stars[-1]
    return compiled(expression).fullmatch


def _matches_piecewise(
    pieces: list[list[bytes]],
    least_bytes: int,
    compiled: Callable[[bytes], re.Pattern[bytes]],
    text: bytes,
) -> bool:
    """The outer pieces have one place each, and `search` finds plain text in one pass."""
    if len(text) < least_bytes:
        return False
    if len(pieces) == 1:
        return bool(compiled(b"".join(pieces[0])).fullmatch(text))
    end = len(text) - len(pieces[-1])
    found = compiled(b"".join(pieces[0])).match(text)
    for piece in pieces[1:-1]:
        found = found and compiled(b"".join(piece)).search(text, found.end(), end)
    return bool(found and compiled(b"".join(pieces[-1])).match(text, end))


@lru_cache(maxsize=1024)
def _one_byte(token: bytes, negated: bytes, choices: bytes | None) -> bytes:
    if token == b"?":
        return b"."
    if choices is None:
        return re.escape(token[-1:])
    if not choices:
        return b"." if negated else b"(?!)"
    ranges = (sorted(b"".join(ends)) for ends in dict.fromkeys(_CHOICE.findall(choices)))
    members = b"".join(rb"\x%02x-\x%02x" % (ends[0], ends[-1]) for ends in ranges)
    return b"[%b%b]" % (negated, members)
