from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lab.errors import LabError
from lab.protocol.display import printable
from lab.protocol.quoting import join_words, split_words

quick = settings(derandomize=True, database=None, deadline=None, max_examples=200)
awkward = st.text("\"'\\ \t\n\vxa4n#|<中\udcff\ud800")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (" \t", []),
        ("SET  foo\tbar\r\n", [b"SET", b"foo", b"bar"]),
        (r'"a b" "" "\x41\n\q\xZ\""', [b"a b", b"", b'A\nqxZ"']),
        (r"'a\n\'b' 'c\\d'", [rb"a\n'b", rb"c\\d"]),
        (r'pre"fix ed" a\n', [b"prefix ed", rb"a\n"]),
        ("中\u3000文 \udcff", ["中\u3000文".encode(), b"\xff"]),
    ],
)
def test_splitting(line, words):
    assert [word.data for word in split_words(line)] == words


def test_a_word_knows_whether_it_was_quoted():
    assert [word.quoted for word in split_words("# '#' a\"b\"")] == [False, True, True]


@pytest.mark.parametrize("line", ['"a', "it's", r'"a\"', r"'a\'", '"a"b', "'a''b'", '{"a":1}'])
def test_unbalanced_quotes(line):
    with pytest.raises(LabError, match="Unbalanced quotes"):
        split_words(line)


def test_joining_quotes_only_when_needed():
    argv = [b"SET", "中文".encode(), b"a#b", b"", b"#", b"|", b"<7001>", b"a b", b"\x1b"]
    assert join_words(argv) == r'SET 中文 a#b "" "#" "|" "<7001>" "a b" "\x1b"'


@quick
@given(st.lists(st.binary() | awkward.map(lambda text: text.encode(errors="replace"))))
def test_joined_words_split_again(argv):
    line = join_words(argv)
    assert [word.data for word in split_words(line)] == argv
    assert printable(line) == line


@quick
@given(awkward)
def test_garbage_is_split_or_refused(line):
    with suppress(LabError):
        assert bool(split_words(line)) == bool(line.strip())
