r"""How a typed line becomes the words of a command, by redis-cli's rules.

Spaces separate words. Inside double quotes, `\xHH`, `\n`, `\r`, `\t`, `\a` and `\b` are escapes,
and a backslash before anything else keeps that character. Inside single quotes only `\'` is an
escape. A quote may open in the middle of a word, but its closing quote must end the word.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from lab.errors import LabError
from lab.i18n import _
from lab.protocol.display import NAMED_ESCAPES, printable, quote
from lab.protocol.replies import Argv, as_bytes, as_text

QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""

_WORD = re.compile(
    rb"""\s*+ (?P<bare> [^ \t\r\n"']*+ )
    (?: " (?P<double> (?: [^"\\]++ | \\. )*+ ) "
      | ' (?P<single> (?: [^'\\]++ | \\'?+ )*+ ) '
    )?""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(rb"\\(?:x([0-9a-fA-F]{2})|.)", re.DOTALL)
_UNESCAPED = {escape.encode(): meaning.encode() for meaning, escape in NAMED_ESCAPES.items()}
# Besides spaces and quotes: the console's comments, pipes, prompts, node ids and continued lines.
_NEEDS_QUOTES = re.compile(r"""[\s"'\\] | \A[#|$]?\Z | \A<""", re.VERBOSE)


class Word(NamedTuple):
    data: bytes
    quoted: bool


def split_words(line: str) -> list[Word]:
    try:
        data = as_bytes(line)
    except UnicodeEncodeError:
        raise LabError(_("The line holds a character that is not valid Unicode.")) from None
    words = []
    position = 0
    while (match := _WORD.match(data, position)) and match.start("bare") < len(data):
        position = match.end()
        words.append(_word(match, following=data[position : position + 1]))
    return words


def _word(match: re.Match[bytes], following: bytes) -> Word:
    bare, double, single = match.groups()
    if double is None and single is None:
        if following in (b'"', b"'"):
            message = _("Unbalanced quotes: the {quote} that opens a word is never closed.")
            raise LabError(message.format(quote=following.decode()))
        return Word(bare, quoted=False)
    if following.strip():
        message = _("Unbalanced quotes: a space must follow the closing quote of {word}.")
        raise LabError(message.format(word=printable(match[0].strip()[-60:])))
    inside = single.replace(rb"\'", b"'") if double is None else unescape(double)
    return Word(bare + inside, quoted=True)


def unescape(text: bytes) -> bytes:
    """The bytes that the inside of a double-quoted word stands for."""
    return _ESCAPE.sub(_escaped_byte, text)


def _escaped_byte(match: re.Match[bytes]) -> bytes:
    if match[1]:
        return bytes([int(match[1], 16)])
    return _UNESCAPED.get(match[0], match[0][1:])


def replace_unquoted(
    pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str], line: str
) -> str:
    """Like `sub`, for a pattern that starts with `QUOTED|`. A match with no named group is kept."""
    pieces: list[str] = []
    position = 0
    for match in pattern.finditer(_without_unclosed_quotes(line)):
        if match.lastgroup:
            pieces += line[position : match.start()], replace(match)
            position = match.end()
    return "".join(pieces) + line[position:]


def _without_unclosed_quotes(line: str) -> str:
    """Blanks each quote after the last that could close one: it would search to the end in vain."""
    for mark in "\"'":
        closable = re.match(rf"(?:(?:[^{mark}\\]++|\\.)*+{mark})*+", line)
        assert closable, "it may be empty"
        line = closable[0] + line[closable.end() :].replace(mark, "\0")
    return line


def join_words(argv: Argv) -> str:
    """A line that splits into these words again. It is safe to print, and Chinese stays legible."""
    return " ".join(map(_spelling, argv))


def _spelling(word: bytes) -> str:
    text = as_text(word)
    if printable(text) != text:
        return quote(word)
    if _NEEDS_QUOTES.search(text):
        return '"{}"'.format(text.replace("\\", r"\\").replace('"', r"\""))
    return text
