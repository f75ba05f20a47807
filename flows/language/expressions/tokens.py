"""The tokens of an expression."""

import re
from typing import NamedTuple

from flows.language.expressions.evaluation import NUMBER

_TOKEN = re.compile(
    rf"""\s*(?:
        (?P<text>'(?:[^']|'')*+'|"(?:[^"]|"")*+")
      | (?P<number>{NUMBER.pattern})(?![\w.-])
      | (?P<name>[^\W\d][\w.-]*)
      | (?P<sign>[=!]=(?!=)|[<>]=|<(?!>)|>|&&|\|\||!(?!=)|[(),]|\}}\}})
      | (?P<end>\Z)
      | (?P<stray>-?\.?\d[\w.+-]*|[=!]==|=[<>]|<>|\$\{{\{{|[\u2018\u201c][^\u2019\u201d]*[\u2019\u201d]|.)
    )""",
    re.VERBOSE,
)


class Token(NamedTuple):
    # The name of a group of the pattern above.
    kind: str
    text: str
    start: int
    end: int


def token_at(source: str, offset: int) -> Token:
    """The first token at or after the offset. Text that is no token of the language has the kind `stray`."""
    match = _TOKEN.match(source, offset)
    assert match
    assert match.lastgroup
    return Token(match.lastgroup, match[match.lastgroup], *match.span(match.lastgroup))
