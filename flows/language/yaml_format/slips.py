"""Saying in plain words why YAML could not be parsed. libyaml names the token that it missed, seldom the slip."""

import json
import re
from dataclasses import dataclass

from flows.language.report import Code, Range, Report
from flows.language.text import LEFTOVERS
from flows.language.wording import quoted
from flows.language.yaml_format.tree_builder import TOO_DEEP

CURLY_QUOTED = re.compile("[\u201c\u201e\u2018](.*)[\u201d\u201c\u2019]", re.DOTALL)

_INDENT = re.compile(r"[ \t\xa0]*")
# A repeated group is possessive (`*+`), or it would take memory for each character of a long line.
# What comes before the value on a line: list dashes, a key, an anchor.
_LINE_LEAD = re.compile(r"""[ ]*(?:-[ ]+)*+(?P<key>(?:[\w.</-]+|"[^"]*"|'[^']*')[ ]*:(?:[ \t]+|$))?(?:&[\w-]+[ ]+)?""")
# A value up to its comment, and one between brackets up to its comma.
_LINE_VALUE = re.compile(r"""(?:'[^']*'|"[^"]*"|\S|\s++(?=[^#]))++""")
_BRACKETED_VALUE = re.compile(
    r"""(?:\$\{\{[^{}]*\}\}|\$\{\w+\}|\([^()]*\)|'[^']*'|"[^"]*"|[^\s,\]}]|\s++(?=[^#,\]}]))++"""
)
_LAST_DELIMITER = re.compile(r"(?:.*(?:[\[{,]|:\s))?\s*")
_RESERVED_FIRST = "@`%*&|>-?,[]{}"
_NO_COMMENT = "starts no comment in YAML or JSON. Use `#`, or remove it."
# What comes along when text is pasted from elsewhere.
_PASTED = {
    **LEFTOVERS,
    re.compile(r"(?:(?<![^\r\n\ufeff])|[,\[{]\s+)(//)"): f"`//` {_NO_COMMENT}",
    re.compile(r"\w:(\xa0)"): "A no-break space follows this colon. Type a plain one.",
}
# How far past such a thing the parser may get before it fails.
_LINES_TO_STUMBLE = 2


@dataclass(frozen=True, slots=True)
class ParseFailure:
    # In libyaml's words.
    problem: str
    context: str
    # Where the parser gave up, and where the thing that it was reading began.
    at: int
    since: int
    inside_brackets: bool

    @property
    def origin(self) -> int:
        """The best guess at a place inside the value that is at fault."""
        return self.since if self.context.startswith("while scanning") else self.at


def report_failure(report: Report, failure: ParseFailure) -> Range | None:
    """Report the slip. If it is a value that lacks its quotes, return that value's range."""
    if _report_bad_indent(report, failure) or _report_pasted(report, failure):
        return None
    if not (explained := _explain_token(report, failure)):
        value = _value_at_fault(report, failure)
        if value and _report_missing_quotes(report, failure, value):
            return value
        explained = _explain_structure(report, failure)
    report.error(*explained)
    return None


def _report_bad_indent(report: Report, failure: ParseFailure) -> bool:
    line = report.line_at(failure.at)
    indent = _matched(_INDENT, report.source, line)
    text = report.source[indent.start : indent.end]
    if failure.inside_brackets or not text.strip(" ") or ("\xa0" not in text and failure.at > indent.end):
        return False
    culprit = "a tab" if "\t" in text else "a no-break space"
    fix = report.fix("Indent with spaces", indent, text.replace("\t", "  ").replace("\xa0", " "))
    report.error("indentation", f"This line is indented with {culprit}. YAML takes only plain spaces.", indent, fix)
    return True


def _report_pasted(report: Report, failure: ParseFailure) -> bool:
    line = report.line_at(failure.origin)
    start = line.start
    for _ in range(_LINES_TO_STUMBLE):
        start = report.line_at(max(start - 1, 0)).start
    for pattern, message in _PASTED.items():
        if found := pattern.search(report.source, start, line.end):
            report.error("syntax", message, Range(*found.span(1)))
            return True
    return False


def _explain_token(report: Report, failure: ParseFailure) -> tuple[Code, str, Range] | None:
    """Explain a failure inside one token, which quoting would not mend."""
    if failure.context == "while parsing a quoted scalar":
        backslash = report.source.rfind("\\", failure.since, failure.at + 1)
        escape = report.source[backslash : backslash + 2]
        message = (
            f"In double quotes {quoted(escape)} starts an escape, and this one is not valid. "
            "Double the backslash, use single quotes, or type the character itself."
        )
        return "syntax", message, Range(backslash, backslash + len(escape))
    if failure.context == "while scanning a quoted scalar":
        return "syntax", "This quote is never closed. Add the closing one.", Range(failure.since, failure.since + 1)
    if failure.context == "while scanning a simple key":
        message = "This line has no key. Write it as `key: value`, with the space, or indent it under its field."
        return "syntax", message, _rest_of_line(report, failure.since)
    # Looking ahead for a key, libyaml can reach a limit of its own before the tree builder has seen any event.
    if "nesting depth" in failure.problem:
        return "too-deep", TOO_DEEP, Range(failure.at, failure.at + 1)
    if failure.problem == "found a comment":
        mark = Range(failure.at, failure.at + 2)
        return "syntax", f"`{report.source[mark.start : mark.end]}` {_NO_COMMENT}", mark
    if "no-break space" in failure.problem:
        return "syntax", "This is a no-break space. Type a plain one.", Range(failure.at, failure.at + 1)
    return None


def _value_at_fault(report: Report, failure: ParseFailure) -> Range | None:
    source, line = report.source, report.line_at(failure.origin)
    start = _matched(_LINE_LEAD, source, line).end
    if failure.origin < start:
        return None
    before = source[start : failure.origin]
    opened = before.startswith(("[", "{")) and sum(map(before.count, "[{")) > sum(map(before.count, "]}"))
    if failure.inside_brackets or opened:
        start = _matched(_LAST_DELIMITER, source, Range(line.start, failure.origin)).end
        value = _matched(_BRACKETED_VALUE, source, Range(start, line.end))
        is_slip = source.startswith(("!", "@", "`", "%", "*"), start) or source.startswith("${", failure.at - 1)
    else:
        value = _matched(_LINE_VALUE, source, Range(start, line.end))
        # A line that is wrong from its first character is more likely misplaced than unquoted.
        is_slip = bool(source[line.start : start].strip()) or source.startswith("!", start)
    return value if is_slip and value.start <= failure.origin < value.end else None


def _report_missing_quotes(report: Report, failure: ParseFailure, value: Range) -> bool:
    text = report.source[value.start : value.end]
    if curly := CURLY_QUOTED.fullmatch(text):
        fix = report.fix("Use straight quotes", value, in_quotes(curly[1]))
        report.error("curly-quotes", "YAML does not take curly quotes for quotes. Use straight ones.", value, fix)
        return True
    if reason := _why_quotes_are_needed(text, failure):
        fix = report.fix("Put the value in quotes", value, in_quotes(text))
        report.error("needs-quotes", f"{reason} Put the whole value in quotes.", value, fix)
    return bool(reason)


def _why_quotes_are_needed(text: str, failure: ParseFailure) -> str | None:
    if text.startswith("!"):
        return "YAML takes a leading `!` for a tag and drops it."
    if text.startswith(("'", '"')):
        return "YAML ends this value at its second quote, but more follows."
    if text[0] in _RESERVED_FIRST:
        return f"YAML gives a leading {quoted(text[0])} a meaning of its own."
    if failure.problem.startswith("mapping values"):
        return "YAML takes the `:` in this value for the end of a key."
    if failure.inside_brackets and "${" in text:
        return "Inside `[ ]` or `{ }`, YAML takes the braces of `${{ }}` for a map."
    return None


def _explain_structure(report: Report, failure: ParseFailure) -> tuple[Code, str, Range]:
    place = _rest_of_line(report, failure.at)
    if failure.context == "while parsing a flow node":
        return "syntax", "A value or a closing bracket is missing here. Add it, or remove the comma before.", place
    if failure.context.startswith("while parsing a flow"):
        bracket = "[" if failure.context.endswith("sequence") else "{"
        closing, line = "]" if bracket == "[" else "}", report.line_number(failure.since)
        message = f"Expected `,` or the `{closing}` that closes the `{bracket}` on line {line}. Add what is missing."
        return "syntax", message, place
    if failure.problem.startswith("mapping values"):
        message = (
            "This key follows a line that is no complete `key: value`, or is indented deeper than its neighbours. "
            "Line it up with them, and check the line above for a missing `: `."
        )
        return "indentation", message, _rest_of_line(report, report.line_at(failure.at).start)
    if failure.context.startswith("while parsing a block"):
        block = "list" if "collection" in failure.context else "map"
        span = report.span(Range(failure.since, failure.since))
        message = (
            f"This does not fit the {block} that starts on line {span.line}, column {span.column}. "
            "Line it up with its neighbours, and check the lines above for an open quote."
        )
        return "indentation", message, place
    if "<document start>" in failure.problem:
        message = "The document ends before this. Line it up with the first line, or start another one with `---`."
        return "indentation", message, place
    return _explain_character(report, failure)


def _explain_character(report: Report, failure: ParseFailure) -> tuple[Code, str, Range]:
    at = failure.origin
    if "unexpected ':'" in failure.problem:
        at = report.source.rfind(":", 0, failure.at + 1)
        return "syntax", "Put a space after this colon, or quote the text that holds it.", Range(at, at + 1)
    if "\t" in report.source[failure.at : failure.at + 1]:
        return "syntax", "YAML takes no tab here. Use a space.", Range(failure.at, failure.at + 1)
    message = "YAML cannot read this. If it is text, put it in quotes; otherwise check its indentation."
    return "syntax", message, _rest_of_line(report, at)


def in_quotes(text: str) -> str:
    """The text as a quoted scalar on one line, in the quotes that need fewer escapes."""
    if text.isprintable() and "'" not in text and ('"' in text or "\\" in text):
        return f"'{text}'"
    return json.dumps(text, ensure_ascii=False)


def _rest_of_line(report: Report, offset: int) -> Range:
    text = report.source[offset : report.line_at(offset).end]
    start = offset + len(text) - len(text.lstrip())
    return Range(start, start + len(text.strip()))


def _matched(pattern: re.Pattern[str], source: str, within: Range) -> Range:
    match = pattern.match(source, *within)
    return Range(within.start, match.end() if match else within.start)
