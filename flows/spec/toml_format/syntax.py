"""Parsing a file with `tomllib`, and saying how to mend what it refuses."""

import re
import tomllib
from typing import Any, NamedTuple

from flows.spec.pasted import LEFTOVERS
from flows.spec.report import BOM, Code, Range, Report
from flows.spec.toml_format.tokens import tokens_of

# Each one takes another parse of the whole file.
_MAX_MISTAKES = 10
_REFUSAL = re.compile(
    r"(?P<reason>.*) \(at (?:line (?P<line>\d+), column (?P<column>\d+)|end of document)\)", re.DOTALL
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
    """None if the file is not TOML."""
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
    """Gives the line that was refused."""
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
    """Whether it is one whole, bad `key = value`, without which the lines after it mean what they did."""
    marks = [token[0] for token in tokens_of(line)]
    opens_more = marks.count("[") + marks.count("{") != marks.count("]") + marks.count("}")
    if "=" not in marks or marks[0] in "[{" or opens_more or '"""' in line or "'''" in line:
        return False
    try:
        tomllib.loads(line)
    except ValueError:
        return True
    return False
