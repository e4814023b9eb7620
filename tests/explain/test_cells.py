"""Everything that lays text out agrees on its width."""

import pytest
from rich.cells import cell_len

from lab.explain.cells import clip, pad
from lab.explain.wrapping import rows_of
from lab.tui.picture.canvas import Canvas
from lab.views.sheet import table

FAMILY = "👨\u200d👩\u200d👧\u200d👦"
TWO_CELLS = pytest.mark.parametrize("text", [FAMILY, "❤\ufe0f", "a\u200bb", "键", "e\u0301e\u0301"])


@TWO_CELLS
def test_padding_clipping_and_wrapping(text):
    assert pad(text, 5) == text + "   "
    assert clip(text * 3, 6) == text * 3
    assert clip(text * 4, 5) == text * 2 + "…"
    assert rows_of(text * 3, 4) == [text * 2, text]


@TWO_CELLS
def test_a_table_and_the_picture_line_up(text):
    rows = table([], [[text, "|"], ["four", "|"]])
    assert len({cell_len(row.text.partition("|")[0]) for row in rows}) == 1
    canvas = Canvas(4, 1)
    assert canvas.write(0, 0, text) == 2
    assert canvas.strips()[0].text == text + "  "


def test_no_room_holds_no_text():
    assert clip("text", 0) == ""
