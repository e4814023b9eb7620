"""Which zone each host is in, from pairs such as `10.0.1.5=east`.

A host is given by its address, by a hostname that it announces, or by a pattern with `*`. Any
punctuation may separate the words, so lines of `host zone`, CSV, and flat YAML or JSON all read.
"""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterator
from fnmatch import fnmatchcase

from lab.errors import LabError
from lab.files import open_text, refuse_binary
from lab.i18n import _
from lab.topology.places import ANYWHERE, CLIENT

MAX_CHARACTERS = 200_000

_WORD = re.compile(r"""[^\s,;=|"'“”‘’{}\[\]]+""")
_SIGN = re.compile(r"""=|(?<!:):[\s"']""")
_ZONE = re.compile(r"\w[\w.-]{0,62}")


def read_zones(source: str, hosts: dict[str, str]) -> tuple[dict[str, str], list[str]]:
    """`source` is a file or the pairs themselves, and `hosts` gives the host for each name.

    The result is the zone of each host, and the names that matched none.
    """
    if "=" in source and not os.path.exists(source):
        return parse_zones(source, hosts)
    with open_text(source) as file:
        return parse_zones(file.read(MAX_CHARACTERS + 1), hosts)


def parse_zones(text: str, hosts: dict[str, str]) -> tuple[dict[str, str], list[str]]:
    if len(text) > MAX_CHARACTERS:
        problem = _("This is too long for a list of zones: the limit is {limit:,} characters.")
        raise LabError(problem.format(limit=MAX_CHARACTERS))
    refuse_binary(text)
    zones: dict[str, str] = {}
    spellings: dict[str, str] = {}  # East and east are one zone
    unmatched = []
    for line, pattern, word in _pairs(text):
        zone = spellings.setdefault(word.lower(), word)
        matched = [host for name, host in hosts.items() if fnmatchcase(name, pattern.lower())]
        reserved = zone.lower() in (ANYWHERE, CLIENT, *hosts)
        if matched and (reserved or not _ZONE.fullmatch(zone)):
            problem = _("Line {line}: {zone!r} cannot be the name of a zone. Write HOST=ZONE.")
            raise LabError(problem.format(line=line, zone=zone[:80]))
        if not matched:
            unmatched.append(pattern)
        for host in matched:
            if zones.setdefault(host, zone) != zone:
                problem = _("Line {line} puts {host} in {zone}, but it is already in {other}.")
                raise LabError(problem.format(line=line, host=host, zone=zone, other=zones[host]))
    if not zones:
        problem = _("The zones name no host of this cluster. Write HOST=ZONE, as in {host}=east.")
        raise LabError(problem.format(host=next(iter(hosts), "10.0.1.5")))
    return zones, unmatched


def _pairs(text: str) -> Iterator[tuple[int, str, str]]:
    for number, line in enumerate(unicodedata.normalize("NFKC", text).split("\n"), 1):
        content = line.partition("#")[0]
        words = [w.removesuffix(":").rstrip(".") for w in _WORD.findall(content) if w.strip(":-")]
        # Pairs that share a line need a sign each, or a zone with spaces would read as pairs.
        if words and len(words) != 2 * max(len(_SIGN.findall(content)), 1):
            problem = _("Line {line} should be a host and a one-word zone, as in 10.0.1.5=east.")
            raise LabError(problem.format(line=number))
        yield from ((number, *pair) for pair in zip(words[::2], words[1::2], strict=True))
