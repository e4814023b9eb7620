import random

import pytest

from lab.node.store.patterns import matches, selects


@pytest.mark.parametrize(
    ("pattern", "matching", "others"),
    [
        ("h?llo", "hello hallo", "hllo Hello"),
        ("h*l*o", "hlo heeello", "hell oho"),
        ("*ab", "ab abab", "aba"),
        ("[ae]", "a e", "b ae"),
        ("[^e]", "a ^", "e"),
        ("[c-a]", "a b c", "d -"),
        (r"\*", "*", "a"),
        (r"[\]]", "]", "\\"),
        ("a\\", "a\\", "a"),
        ("[ab", "a b", "[ab ["),
        ("[a-]", "a ] _", "-"),
        ("[]a", "", "a ]a"),
        ("[^]", "a ]", "ab"),
        ("a.c+", "a.c+", "abcc"),
    ],
)
def test_glob_rules(pattern, matching, others):
    texts = f"{matching} {others}".split()
    assert [text for text in texts if matches(pattern.encode(), text.encode())] == matching.split()


def test_case_can_be_ignored():
    assert matches(b"CLUSTER-[M-O]*", b"cluster-node-timeout", ignore_case=True)


def test_only_keys_and_scan_let_a_star_match_the_empty_name():
    assert selects(b"*", b"")
    assert not matches(b"*", b"")


def test_many_stars_do_not_backtrack():
    assert not matches(b"*a" * 200 + b"*b", b"a" * 5000)


def test_a_long_pattern_matches_as_its_short_form_does():
    chance, matched = random.Random(1), 0
    for _ in range(5000):
        parts = chance.choices(
            [b"a", b"b", b"*", b"*", b"?", b"[ab]", b"\\*"], k=chance.randint(1, 6)
        )
        text = bytes(chance.choices(b"ab*", k=chance.randint(1, 6)))
        expected = matches(b"".join(parts), text)
        assert matches(b"x" * 70 + b"".join(parts), b"x" * 70 + text) == expected
        matched += expected
    assert matched > 500
