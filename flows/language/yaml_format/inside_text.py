"""Finding a stretch of a scalar's text in the source, through quotes, escapes, folded lines and indentation."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache

from flows.language.diagnostics import Fix
from flows.language.report import LINE_END, Range, Report
from flows.language.wording import quoted
from flows.language.yaml_format.nodes import Scalar
from flows.language.yaml_format.slips import in_quotes

_SPELLINGS = {
    "'": re.compile(r"''|\S"),
    '"': re.compile(r"\\u[dD][89abAB]..\\u....|\\(?P<code>x..|u....|U........)|(?P<blank>\\[tnrvfN_LP\s])|\\.|\S"),
}
_VISIBLE = re.compile(r"\S")
_SAFE_IN_ANY_STYLE = re.compile(r"\w[\w.-]*")
_SAFE_AFTER_THE_START = re.compile(r"[\w.=<>!&|-]+")


def locate(source: str, scalar: Scalar, start: int, end: int) -> Range:
    """Where `scalar.text[start:end]` is written."""
    offsets, spellings = _paired(source, scalar)
    before, through = bisect_left(offsets, start), min(bisect_left(offsets, end), len(spellings))
    if not through:
        return Range(scalar.start, scalar.end)
    last = spellings[through - 1].end
    return Range(spellings[before].start if before < through else last, last)


def replacing(report: Report, scalar: Scalar, start: int, end: int, text: str) -> Fix:
    """A fix that replaces a stretch of the scalar's text, and quotes the scalar anew if its style cannot hold that."""
    title = f"Change to {quoted(text)}"
    in_place = (
        _SAFE_IN_ANY_STYLE.fullmatch(text)
        or (start > 0 and _SAFE_AFTER_THE_START.fullmatch(text))
        or (scalar.style in ("|", ">") and text.isprintable())
    )
    if in_place:
        return report.fix(title, locate(report.source, scalar, start, end), text)
    return report.fix(title, scalar, in_quotes(scalar.text[:start] + text + scalar.text[end:]))


@lru_cache(maxsize=1)
def _paired(source: str, scalar: Scalar) -> tuple[list[int], list[Range]]:
    """YAML adds, drops and changes only white space, so the other characters pair off in order with their spellings.

    One scalar may hold a thousand mistakes, which are located one after another.
    """
    offsets = [match.start() for match in _VISIBLE.finditer(scalar.text)]
    return offsets, [Range(*match.span()) for match in _spellings(source, scalar)]


def _spellings(source: str, scalar: Scalar) -> Iterator[re.Match[str]]:
    """How each character of the text that is not white space is written."""
    if scalar.style in _SPELLINGS:
        found = _SPELLINGS[scalar.style].finditer(source, scalar.start + 1, scalar.end - 1)
        return (match for match in found if not _is_escaped_blank(match))
    header = LINE_END.search(source, scalar.start) if scalar.style else None
    return _VISIBLE.finditer(source, header.end() if header else scalar.start, scalar.end)


def _is_escaped_blank(match: re.Match[str]) -> bool:
    return chr(int(match["code"][1:], 16)).isspace() if match.lastgroup == "code" else match.lastgroup == "blank"
