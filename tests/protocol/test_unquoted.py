"""Replacing text outside quotes, without searching again from each quote that is never closed."""

import random
import re

import pytest

from lab.protocol.quoting import QUOTED, replace_unquoted

PATTERN = re.compile(rf"{QUOTED}|(?P<wanted>x)")


def test_it_agrees_with_a_plain_substitution():
    chance = random.Random(1)
    for _ in range(20_000):
        line = "".join(chance.choices("\"'\\x ", k=chance.randrange(14)))
        plain = PATTERN.sub(lambda match: "X" if match["wanted"] else match[0], line)
        assert replace_unquoted(PATTERN, lambda match: "X", line) == plain


@pytest.mark.parametrize("mark", "\"'")
def test_only_one_unclosed_quote_is_searched_from(mark):
    searched = []

    class Spy:
        def finditer(self, text):
            searched.append(text)
            return PATTERN.finditer(text)

    line = mark + f"x\\{mark}" * 100
    assert replace_unquoted(Spy(), lambda match: "X", line) == line.replace("x", "X")
    assert [text.count(mark) for text in searched] == [1]
