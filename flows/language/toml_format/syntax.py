"""Parsing TOML with `tomllib`, explaining what it refuses, and finding where each key and value is written.

`tomllib` gives no positions, so a second walk finds them in text that it has accepted. The tokenizer here judges only
size and depth.
"""

import re
import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

from flows.language.report import BOM, Code, Range, Report
from flows.language.text import LEFTOVERS

# Each mistake takes another parse of the whole file.
_MAX_MISTAKES = 10
_REFUSAL = re.compile(
    r"(?P<reason>.*) \(at (?:line (?P<line>\d+), column (?P<column>\d+)|end of document)\)", re.DOTALL
)


KeyPath = tuple[str | int, ...]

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


class _Slip(NamedTuple):
    # How `tomllib`'s reason begins, and how the text goes on from where it stopped.
    reason: str
    text: str
    code: Code
    message: str


_SLIPS = (
    *(_Slip("", pattern.pattern, "syntax", message) for pattern, message in LEFTOVERS.items()),
    _Slip("", r"\r(?!\n)", "bad-character", "A line ends in a lone CR. Save the file with LF or CRLF line ends."),
    _Slip("", "[“”\u2018\u2019]", "curly-quotes", 'TOML knows only straight quotes. Write `"` in place of these.'),
    _Slip("", "[\xa0\u200b\u3000\ufeff]", "bad-character", "This only looks like a space. Delete it, or type one."),
    _Slip("Invalid value", r"(?i:true|false|yes|no)\b", "syntax", "Write `true` or `false`, in lower case."),
    _Slip("Invalid value", r"[^\s#,\]}]", "needs-quotes", 'Text needs quotes. Write `"` before and after it.'),
    _Slip("Invalid value", "", "syntax", "A value, or the `]` that ends a list, is missing here. Add it."),
    _Slip("Expected '='", ":", "syntax", "TOML puts `=` between a key and its value. Write that in place of `:`."),
    _Slip("Expected '='", "", "syntax", "Write `key = value`, or start a comment with `#`."),
    _Slip("Invalid statement", "", "syntax", "Write `key = value` or `[table]`, or start a comment with `#`."),
    _Slip("Cannot ", "", "duplicate-key", "This is already defined above. Merge the two, or rename one."),
    _Slip("Duplicate ", "", "duplicate-key", "This key is already in the table. Remove one."),
    _Slip("Unescaped|Invalid hex", "", "syntax", "A backslash starts an escape here. Double it, or use single quotes."),
    _Slip(r"Illegal character '\\n'|Unterminated", "", "syntax", "This text is never closed. Add the closing quote."),
    _Slip("Unclosed array", "", "syntax", "The list does not go on properly. Add a `,` or a `]` before this."),
    _Slip("Unclosed inline", "", "syntax", "An inline table ends on its own line. Add a `,` or a `}` here."),
    _Slip("Invalid initial", "", "syntax", "A key is missing. An inline table takes one line, and no `,` at its end."),
    _Slip("Expected ']", "", "syntax", "Close the header with `]`. A name in it has letters, digits, `_` and `-`."),
    _Slip("Expected newline", "", "syntax", "The value ends before this. Put it all in quotes, or start a new line."),
)


def parse(report: Report) -> dict[str, Any] | None:
    """Parse the file. None if it is not TOML."""
    text = report.source
    for _ in range(_MAX_MISTAKES):
        try:
            data = tomllib.loads(text.removeprefix(BOM))
        except ValueError as error:
            line = _report_refusal(report, str(error))
        else:
            return data if text is report.source else None
        if not _is_wrong_by_itself(text[line.start : line.end]):
            break
        text = text[: line.start] + " " * (line.end - line.start) + text[line.end :]
    return None


def _report_refusal(report: Report, refusal: str) -> Range:
    """Report `tomllib`'s error, and return the line that was refused."""
    found = _REFUSAL.fullmatch(refusal)
    # Only a number of thousands of digits is refused with no position, and `tokens_within_limits` lets none by.
    assert found
    start = report.offset(int(found["line"]), int(found["column"])) if found["line"] else len(report.source.rstrip())
    line = report.line_at(start)
    slip = _slip(found["reason"], report.source[start:])
    report.error(slip.code, slip.message, line if slip.code == "duplicate-key" else Range(start, max(start, line.end)))
    return line


def _slip(reason: str, following: str) -> _Slip:
    known = (slip for slip in _SLIPS if re.match(slip.reason, reason) and re.match(slip.text, following))
    return next(known, _Slip("", "", "syntax", f"This is not TOML: {reason}."))


def _is_wrong_by_itself(line: str) -> bool:
    """Whether the line is one whole, bad `key = value`, without which the lines after it mean what they did."""
    marks = [token[0] for token in tokens_of(line)]
    opens_more = marks.count("[") + marks.count("{") != marks.count("]") + marks.count("}")
    if "=" not in marks or marks[0] in "[{" or opens_more or '"""' in line or "'''" in line:
        return False
    try:
        tomllib.loads(line)
    except ValueError:
        return True
    return False


class Places(NamedTuple):
    key: Range
    # A table that is not inline is spread over the file, so its key stands for it.
    value: Range


def places_of(tokens: list[Token]) -> dict[KeyPath, Places]:
    """Find each key and value. The tables of a `[[list]]` are not told apart: no field of a flow is one."""
    return _Walk(tokens).document()


class _Walk:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._index = 0
        self._found: dict[KeyPath, Places] = {}

    def document(self) -> dict[KeyPath, Places]:
        table: KeyPath = ()
        while self._skip("\n"):
            if self._next == "[":
                self._skip("[")
                table, key = self._key(())
                self._found[table] = Places(key, key)
                self._skip("]")
            else:
                self._pair(table)
        return self._found

    def _pair(self, table: KeyPath) -> None:
        path, key = self._key(table)
        self._skip("=")
        self._found[path] = Places(key, self._value(path))

    def _key(self, path: KeyPath) -> tuple[KeyPath, Range]:
        while True:
            token = self._take()
            path, place = (*path, _key_text(token[0])), Range(*token.span())
            if self._next != ".":
                return path, place
            self._found.setdefault(path, Places(place, place))
            self._take()

    def _value(self, path: KeyPath) -> Range:
        first = last = self._take()
        if first[0] == "[":
            self._items(path)
            last = self._take()
        elif first[0] == "{":
            while self._skip(",", "\n") != "}":
                self._pair(path)
            last = self._take()
        else:
            # A number or a date may be several tokens.
            while self._next not in ("", "\n", ",", "]", "}"):
                last = self._take()
        return Range(first.start(), last.end())

    def _items(self, path: KeyPath) -> None:
        count = 0
        while self._skip(",", "\n") != "]":
            place = self._value((*path, count))
            self._found[*path, count] = Places(place, place)
            count += 1

    @property
    def _next(self) -> str:
        return self._tokens[self._index][0] if self._index < len(self._tokens) else ""

    def _take(self) -> Token:
        self._index += 1
        return self._tokens[self._index - 1]

    def _skip(self, *marks: str) -> str:
        """Skip these tokens, and return the next one, which is empty at the end of the file."""
        while (following := self._next) in marks:
            self._index += 1
        return following


def _key_text(written: str) -> str:
    return next(iter(tomllib.loads(f"{written} = 0"))) if written[0] in "\"'" else written


def tokens_of(text: str) -> Iterator[Token]:
    """The text's tokens, without comments and spaces. A line end is a token."""
    start = len(BOM) if text.startswith(BOM) else 0
    return (token for token in _TOKEN.finditer(text, start) if not token[0].startswith("#"))


def tokens_within_limits(report: Report) -> list[Token]:
    """Limits are needed: `tomllib` recurses into brackets, is quadratic in a dotted key, and stores each digit."""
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
