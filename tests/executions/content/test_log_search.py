"""Searching a log of any length."""

import io

import pytest

from executions.content.log_search import search_log


def excerpts(log, text):
    return [match.excerpt for match in search_log(io.BytesIO(log), text, range(50))[1]]


@pytest.mark.parametrize("wanted", [range(3), range(9_000, 40_000), range(49_998, 50_050), range(60_000, 60_050)])
def test_any_match_of_a_long_log_comes_with_its_line_and_offset(wanted):
    lines = [f"\x1b[1m{n} é {'twice twice' if n % 2 else 'never'}\n".encode() for n in range(1, 100_001)]
    log = b"".join(lines)
    total, matches = search_log(io.BytesIO(log), "TWICE", wanted)
    assert total == 50_000
    assert [match.line for match in matches] == list(range(1, 100_001, 2)[wanted.start : wanted.stop])
    assert all(log.startswith(lines[match.line - 1], match.offset) for match in matches)


@pytest.mark.parametrize(
    ("log", "text", "found"),
    [
        (b"\x1b[31mred\x1b[0m alert\n", "red alert", ["red alert"]),
        (b"\x1b[31mred\n", "31m", []),
        (b"10%\r100%\r\n", "10%", []),
        (b"10%\r100%\r\n", "100%", ["100%"]),
        (b"\x1b]0;a title that never ends\nnext", "next", ["next"]),
        (b"a.c\nabc\n", "a.c", ["a.c"]),
        (b"\xff \xc3\x89COLE", "école", ["\ufffd ÉCOLE"]),
        (b"", "a", []),
    ],
)
def test_it_finds_what_is_shown(log, text, found):
    assert excerpts(log, text) == found


def test_a_match_deep_in_one_line_comes_with_its_surroundings():
    assert excerpts(b"x" * 1_000_000 + b"needle" + b"y" * 1_000_000, "needle") == ["x" * 100 + "needle" + "y" * 100]
