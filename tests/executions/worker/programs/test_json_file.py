"""The memory that a step's JSON takes while it is checked, masked and read."""

import tracemalloc

import pytest

from executions.engine.step_json import kept_json
from executions.worker.programs.json_file import given_json
from flows.language.expressions.tree import LENGTH

COUNT = 20_000


def with_peak(work):
    work()  # For what it imports.
    tracemalloc.start()
    try:
        return work(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("written", "kept"), [(b"12345", b"12345"), (rb'"a\/b"', b'"a/b"'), (rb'"\u00e9"', '"é"'.encode())]
)
def test_masking_and_respelling_hold_nothing_for_each_value(written, kept):
    data = b"[%b%b]" % ((written + b",") * COUNT, b'"correct horse"')
    given, peak = with_peak(lambda: given_json(data, ["correct horse"]))
    assert given.compact == b'[%b"***"]' % ((kept + b",") * COUNT)
    assert peak < 10 * len(data)


def test_a_list_is_split_once_for_its_length_and_a_member():
    data = b"[%b7]" % (b"12345," * COUNT)
    _, for_member = with_peak(lambda: kept_json(data, [".0"], lambda _: "digest"))
    kept, for_both = with_peak(lambda: kept_json(data, [".0", LENGTH], lambda _: "digest"))
    assert kept.values == {".0": "12345", LENGTH: str(COUNT + 1)}
    assert for_both < 1.2 * for_member
