"""Cutting a file into its documents.

`---` at the start of a line always ends a document, whatever it stands in. Cutting there before parsing keeps one
document's syntax error out of the others, and makes each part a file that reads the same by itself.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from flows.language.report import Range

_MARKER = r"(?:---|\.\.\.)(?=[ \t\r\n]|\Z)"
# Lines that hold no content: blanks, comments, directives and bare markers.
_FILLER = re.compile(
    rf"(?:\ufeff?(?:%(?:YAML|TAG) [^\r\n]*|(?:{_MARKER})?[ \t]*+(?:#[^\r\n]*+)?)(?:[\r\n]+|\Z))*+\ufeff*"
)
_NEXT_MARKER = re.compile(rf"[\r\n](\ufeff?{_MARKER})")


class Part(NamedTuple):
    # The parts' `whole` ranges together are the file.
    whole: Range
    # What there is to parse.
    body: Range


def parts_of(source: str) -> Iterator[Part]:
    start, content = 0, _content_from(source, 0)
    while content < len(source):
        marker = _NEXT_MARKER.search(source, content)
        end = marker.start(1) if marker else len(source)
        following = _content_from(source, end)
        yield Part(Range(start, end if following < len(source) else len(source)), Range(content, end))
        start, content = end, following


def _content_from(source: str, line_start: int) -> int:
    filler = _FILLER.match(source, line_start)
    return filler.end() if filler else line_start
