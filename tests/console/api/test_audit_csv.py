import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from console.api.file_responses import csv_text


def cells_of(text, **dialect):
    return [cell for row in csv.reader(io.StringIO(text, newline=""), **dialect) for cell in row]


@given(st.lists(st.text("=+-@\t\r\n ;,\"'a\uff1d", max_size=8), min_size=1, max_size=3), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whichever_separator_it_is_read_with(row, separator):
    for cell in cells_of(csv_text([row]), delimiter=separator):
        assert not cell.lstrip().startswith(("=", "+", "-", "@", "\uff1d"))


@pytest.mark.parametrize("text", ["", "release-1", 'a "b", c\nd', '{"n": -1}', "editor@example.test"])
def test_other_text_is_unchanged(text):
    assert cells_of(csv_text([[text]])) == [text]
