"""The diffs between two trees."""

import pytest

from executions.content.comparing import changes
from executions.content.members import member_holding


@pytest.mark.parametrize(("lines", "width", "compared"), [(2500, 1, 4), (5, 50_000, 4), (5, 1, 10)])
def test_every_file_is_listed_but_the_diffs_together_are_limited(lines, width, compared):
    def tree(letter):
        return [member_holding(f"{letter * width}\n".encode() * lines, f"file-{n}") for n in range(10)]

    found = list(changes(tree("a"), tree("b")))
    assert [each.change for each in found] == ["changed"] * 10
    assert [each.diff is not None for each in found] == [n < compared for n in range(10)]
