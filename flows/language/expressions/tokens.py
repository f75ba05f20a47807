"""The tokens of an expression."""

import re
from typing import NamedTuple

from flows.language.expressions.evaluation import NUMBER

_TEXT = "|".join(f"{quote}(?:[^{quote}]|{quote}{quote})*+{quote}" for quote in "'\"")
# A part of a path into JSON: `.sku`, `[0]` or `['@type']`.
KEY = re.compile(rf"\.[\w-]++|\[(?:[0-9]+|{_TEXT})\]")
# Brackets stand only past these, so that any other name can be found by its one spelling.
_HOLDS_JSON = r"steps\.[\w-]+\.json|inputs\.\w+|item|body"
_TOKEN = re.compile(
    rf"""\s*(?:
        (?P<text>{_TEXT})
      | (?P<number>{NUMBER.pattern})(?![\w.-])
      | (?P<name>(?:{_HOLDS_JSON})(?:{KEY.pattern})++(?![\w.-])|[^\W\d][\w.-]*)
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
