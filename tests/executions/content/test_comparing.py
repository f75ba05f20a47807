"""The diffs between two trees."""

import pytest

from executions.content.comparing import changes
from executions.content.members import member_holding

UNCHANGED = "".join(f"{n}\n" for n in range(2499))


@pytest.mark.parametrize(
    ("bulk", "compared"),
    [
        pytest.param(lambda letter: f"{letter}\n" * 2500, 4, id="lines shown"),
        pytest.param(lambda letter: letter * 250_000, 8, id="bytes read"),
        pytest.param(lambda letter: f"{UNCHANGED}{letter}\n", 20, id="lines read"),
    ],
)
def test_the_diffs_together_are_limited_but_bulk_hides_no_small_change(bulk, compared):
    def tree(letter):
        bulky = [member_holding(bulk(letter).encode(), f"bulk-{n:02}") for n in range(30)]
        return [*bulky, member_holding(f"deploy {letter}\n".encode(), "script")]

    *bulky, small = changes(tree("a"), tree("b"), 100)
    assert [(each.change, each.diff is not None) for each in bulky] == [("changed", n < compared) for n in range(30)]
    assert small.diff == "@@ -1 +1 @@\n-deploy a\n+deploy b"


def test_an_empty_file_can_be_added_or_removed():
    found = changes([member_holding(b"", "old")], [member_holding(b"", "new")], 100)
    assert [(each.path, each.change, each.diff) for each in found] == [("new", "added", ""), ("old", "removed", "")]
