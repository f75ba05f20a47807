"""Cutting TOML into strings, words and punctuation. It judges only size and depth: `tomllib` does the rest."""

import re
from collections.abc import Iterator

from flows.spec.report import BOM, Range, Report

MAX_NESTING = 64
MAX_TOKENS = 500_000
_MAX_BARE_CHARACTERS = 1000

Token = re.Match[str]

# Closing quotes are optional, so that text which is not TOML takes no longer than text which is.
_TOKEN = re.compile(
    r"""
      \#[^\n]*
    | "{3} (?: [^"\\] | \\. | "(?!"") )*+ "{0,5}
    | '{3} (?: [^'] | '(?!'') )*+ '{0,5}
    | " (?: [^"\\\n] | \\[^\n] )*+ "?
    | ' [^'\n]*+ '?
    | [][{}=,.\n]
    | [^][{}=,.\#"'\s]+
    """,
    re.VERBOSE | re.DOTALL,
)


def tokens_of(text: str) -> Iterator[Token]:
    """Without comments and spaces. A line end is a token."""
    start = len(BOM) if text.startswith(BOM) else 0
    return (token for token in _TOKEN.finditer(text, start) if not token[0].startswith("#"))


def tokens_within_limits(report: Report) -> list[Token]:
    """`tomllib` recurses into brackets, takes quadratic time over a dotted key, and memory for each digit."""
    tokens: list[Token] = []
    brackets = dots = 0
    for token in tokens_of(report.source):
        if len(tokens) == MAX_TOKENS:
            message = f"The file holds over {MAX_TOKENS:,} keys, values, marks and lines. Split it up."
            report.stop("too-large", message, Range(*token.span()))
        tokens.append(token)
        match token[0]:
            case "[" | "{":
                brackets += 1
            case "]" | "}":
                brackets -= 1
            case ".":
                dots += 1
            case "=" | "," | "\n":
                dots = 0
            case word if len(word) > _MAX_BARE_CHARACTERS and word[0] not in "\"'":
                message = f"No number or key has over {_MAX_BARE_CHARACTERS:,} characters. Put text in quotes."
                report.stop("out-of-range", message, Range(*token.span()))
        if max(brackets, dots) > MAX_NESTING:
            report.stop("too-deep", f"This is nested over {MAX_NESTING} deep. Flatten it.", Range(*token.span()))
    return tokens
