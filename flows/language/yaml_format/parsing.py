"""Parsing a YAML or JSON document into a node tree.

YAML comes from libyaml's events. JSON has its own parser, since libyaml refuses some, such as a surrogate pair.
"""

import json
import re
from collections.abc import Callable
from typing import Any

import yaml

from flows.language.report import Range, Report
from flows.language.wording import quoted
from flows.language.yaml_format.nodes import Scalar
from flows.language.yaml_format.slips import ParseFailure, report_failure
from flows.language.yaml_format.tree_builder import Size, Tree, TreeBuilder

# Each slip that is stepped over costs one more parse of the document.
_MAX_REREAD_CHARACTERS = 512 * 1024

_NOT_YAML = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_ANCHOR_AND_TAG = re.compile(r"(?:(?:&[\w-]+|!\S*)(?:\s|#[^\r\n]*)*+)*+")
# A comment of another language would run on into the value after it. `//host/share` and `/*.log` are paths.
_FOREIGN_COMMENT = re.compile(r'/[/*](?:\s|.*\s")')
_NULLS = ("", "~", "null", "Null", "NULL")
_TEXT_TAG = "tag:yaml.org,2002:str"
_HARMLESS_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "map", "seq")}

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^\s,:\[\]{}]+')


def yaml_tree(report: Report, body: Range, size: Size) -> Tree | None:
    """A value that only lacks its quotes is reported and blanked out, so that the rest is still checked.

    After any other syntax error the structure is in doubt, and there is no tree.
    """
    if control := _NOT_YAML.search(report.source, *body):
        message = f"YAML allows no control character. Remove {quoted(control[0])}, or escape it in double quotes."
        report.error("bad-character", message, Range(*control.span()))
        return None
    text = report.source[body.start : body.end]
    blanked: set[int] = set()
    for _ in range(_MAX_REREAD_CHARACTERS // len(text) + 1):
        parse = _Parse(TreeBuilder(report, body.start, size), text, body.start, blanked)
        failure = parse.run()
        if not failure:
            return parse.builder.tree
        value = report_failure(report, failure)
        if not value or value.start in blanked:
            break
        blanked.add(value.start)
        text = text[: value.start - body.start] + "_" * (value.end - value.start) + text[value.end - body.start :]
    return None


class _MisreadingError(Exception):
    """Valid YAML that is never what its writer meant. It holds the problem, its context and its offset."""


class _Parse:
    """One pass over a document. libyaml counts code points from the start of `text`, which is at `base` in the file."""

    def __init__(self, builder: TreeBuilder, text: str, base: int, blanked: set[int]) -> None:
        self.builder = builder
        self.text = text
        self.base = base
        self.blanked = blanked
        self.has_ended = False

    def run(self) -> ParseFailure | None:
        takers: dict[type, Callable[[Any], None]] = {
            yaml.ScalarEvent: self._scalar,
            yaml.AliasEvent: self._alias,
            yaml.MappingStartEvent: self._open,
            yaml.SequenceStartEvent: self._open,
            yaml.MappingEndEvent: self._close,
            yaml.SequenceEndEvent: self._close,
            yaml.DocumentStartEvent: self._start_document,
            yaml.DocumentEndEvent: self._end_document,
        }
        try:
            for event in iter(yaml.CBaseLoader(self.text).get_event, None):
                if take := takers.get(type(event)):
                    take(event)
        except _MisreadingError as error:
            problem, context, at = error.args
            return self._failure(problem, context, at, at)
        except yaml.MarkedYAMLError as error:
            at = error.problem_mark.index if error.problem_mark else 0
            since = error.context_mark.index if error.context_mark else at
            return self._failure(error.problem or "", error.context or "", at, since)
        return None

    def _failure(self, problem: str, context: str, at: int, since: int) -> ParseFailure:
        last = len(self.text.rstrip())
        at, since = self.base + min(at, last), self.base + min(since, last)
        return ParseFailure(problem, context, at, since, self.builder.inside_brackets)

    def _scalar(self, event: Any) -> None:
        text, style, start, stop = event.value, event.style, self._start(event), event.end_mark.index
        if not style and text.startswith(("\xa0", "/")):
            self._doubt_plain(text, event.start_mark.index)
        end = start + len(self.text[start:stop].rstrip(" \r\n"))
        is_null = not style and text in _NULLS and event.tag != _TEXT_TAG
        scalar = Scalar(self.base + start, self.base + end, text, style, is_null, event.anchor)
        self.builder.scalar(scalar, broken=bool(self.blanked) and self._holds_blank(start, stop))

    def _doubt_plain(self, text: str, at: int) -> None:
        if text.startswith("\xa0"):
            raise _MisreadingError("found a no-break space", "", at)
        if self.builder.inside_brackets and _FOREIGN_COMMENT.match(text):
            raise _MisreadingError("found a comment", "", at)

    def _holds_blank(self, start: int, end: int) -> bool:
        return any(start <= blank - self.base < end for blank in self.blanked)

    def _alias(self, event: Any) -> None:
        self.builder.alias(event.anchor, Range(self.base + event.start_mark.index, self.base + event.end_mark.index))

    def _open(self, event: Any) -> None:
        is_map, inline = isinstance(event, yaml.MappingStartEvent), bool(event.flow_style)
        self.builder.open(self.base + self._start(event), is_map=is_map, inline=inline, anchor=event.anchor)

    def _close(self, event: Any) -> None:
        self.builder.close(self.base + event.end_mark.index)

    def _start_document(self, event: Any) -> None:
        # libyaml also ends a line at U+0085, U+2028 and U+2029, where the file was not cut.
        if self.has_ended:
            raise _MisreadingError("found a second document", "", event.start_mark.index)

    def _end_document(self, event: Any) -> None:
        self.has_ended = True

    def _start(self, event: Any) -> int:
        """Where the node itself begins, past its anchor and its tag, which must be a harmless one."""
        start: int = event.start_mark.index
        if event.tag is not None and event.tag not in _HARMLESS_TAGS:
            raise _MisreadingError("found a tag", "while scanning a tag", self.text.index("!", start))
        if (event.anchor or event.tag) and (before := _ANCHOR_AND_TAG.match(self.text, start, event.end_mark.index)):
            return before.end()
        return start


def is_json(text: str) -> bool:
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def json_tree(report: Report, body: Range, size: Size) -> Tree:
    """Parse a body that is known to be valid JSON, so its commas and colons need no reading."""
    builder = TreeBuilder(report, body.start, size)
    for token in _TOKEN.finditer(report.source, *body):
        match text := token[0]:
            case "{" | "[":
                builder.open(token.start(), is_map=text == "{", inline=True)
            case "}" | "]":
                builder.close(token.end())
            case "null":
                builder.scalar(Scalar(*token.span(), "", is_null=True))
            case _ if text.startswith('"'):
                builder.scalar(Scalar(*token.span(), json.loads(text), '"'))
            case _:
                builder.scalar(Scalar(*token.span(), text))
    return builder.tree
