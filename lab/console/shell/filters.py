"""What may follow a pipe: the commonest forms of grep, head, tail, wc, sort, cut and awk."""

from __future__ import annotations

import re
from functools import partial
from getopt import GetoptError, gnu_getopt
from operator import itemgetter

from lab.console.shell.searching import occurs
from lab.console.task import Filter
from lab.errors import LabError
from lab.i18n import _

# Python's matcher backtracks where grep's does not, so a pattern could otherwise run for ever.
MAX_REPEATS = 3
MAX_PATTERN_CHARS = 200
MAX_GREP_WORDS = 100  # getopt copies the rest of the words for each one


def read_filter(program: str, *words: str) -> Filter:
    text = " ".join(words)
    if program in ("grep", "egrep"):
        return _read_grep(["-E", *words] if program == "egrep" else list(words))
    if program in ("head", "tail") and (count := re.fullmatch(r"(?:-(?:n ?)?([0-9]{1,9}))?", text)):
        wanted = int(count[1] or 10)
        return itemgetter(
            slice(wanted) if program == "head" or not wanted else slice(-wanted, None)
        )
    if (program, text) == ("wc", "-l"):
        return _count
    if (program, text) == ("sort", ""):
        return sorted
    if program == "cut" and (cut := re.fullmatch(r"-d ?(.) -f ?([1-9][0-9]?)", text)):
        return partial(_field, cut[1], int(cut[2]))
    if program == "awk" and (awk := re.fullmatch(r"\{ ?print \$([1-9][0-9]?) ?\}", text)):
        return partial(_field, None, int(awk[1]))
    raise LabError(
        _("The lab cannot pipe into {command}. It knows {known}.").format(
            command=f"{program} {text}".strip()[:40],
            known="grep, head -N, tail -N, wc -l, sort, cut -d C -f N, awk '{print $N}'",
        )
    )


def _read_grep(words: list[str]) -> Filter:
    try:
        pairs, (pattern,) = gnu_getopt(words if len(words) <= MAX_GREP_WORDS else [], "EFcivw")
    except (GetoptError, ValueError):
        raise LabError(_("Here grep takes one pattern, and the flags -E -F -c -i -v -w.")) from None
    flags = "".join(flag for flag, _value in pairs)
    if "F" in flags:
        pattern = re.escape(pattern)
    else:
        pattern = pattern if "E" in flags else _extended(pattern)
        _check_simple(pattern)
    if "w" in flags:
        pattern = rf"(?<!\w)(?:{pattern})(?!\w)"
    try:
        compiled = re.compile(pattern, re.IGNORECASE if "i" in flags else 0)
    except (re.error, OverflowError) as error:
        raise LabError(f"grep: {error}.") from None
    return partial(_grep, compiled, "v" in flags, "c" in flags)


def _extended(basic: str) -> str:
    """In a basic pattern, these characters are special only with a backslash."""
    specials = "|+?(){}"

    def flip(match: re.Match[str]) -> str:
        if match[0][-1] not in specials:
            return match[0]
        return match[0][1:] or f"\\{match[0]}"

    return re.sub(rf"\\.|[{specials}]", flip, basic)


def _check_simple(pattern: str) -> None:
    bare = re.sub(r"\\.", "x", pattern[:MAX_PATTERN_CHARS])
    repeats = max(len(re.findall(r"[*+?{(]", part)) for part in re.split(r"\|(?![^(]*\))", bare))
    too_much = repeats > MAX_REPEATS or len(pattern) > MAX_PATTERN_CHARS
    if too_much or re.search(r"\)[*+{]|\[[\[:]", bare):
        raise LabError(_("That pattern is more than the lab's grep can do. Try a simpler one."))


def _grep(pattern: re.Pattern[str], invert: bool, count: bool, lines: list[str]) -> list[str]:
    kept = [line for line in lines if occurs(pattern, line) != invert]
    return _count(kept) if count else kept


def _count(lines: list[str]) -> list[str]:
    return [str(len(lines))]


def _field(separator: str | None, number: int, lines: list[str]) -> list[str]:
    """cut keeps the whole of a line that lacks its separator."""
    return [
        line
        if separator and separator not in line
        else "".join(line.split(separator)[number - 1 : number])
        for line in lines
    ]
