"""Parsing a YAML or JSON document into a node tree.

YAML comes from libyaml's events. JSON has its own parser, since libyaml refuses some, such as a surrogate pair.
"""

import json
import re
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


class _Parse:
    """One pass over a document. libyaml counts code points from the start of `text`, which is at `base` in the file."""

    def __init__(self, builder: TreeBuilder, text: str, base: int, blanked: set[int]) -> None:
        self.builder = builder
        self.text = text
        self.base = base
        self.blanked = blanked
        self.has_ended = False

    def run(self) -> ParseFailure | None:
        try:
            for event in yaml.parse(self.text, Loader=yaml.CBaseLoader):
                if failure := self._misreading(event):
                    return failure
                self._take(event)
        except yaml.MarkedYAMLError as error:
            at = error.problem_mark.index if error.problem_mark else 0
            since = error.context_mark.index if error.context_mark else at
            return self._failure(error.problem or "", error.context or "", at, since)
        return None

    def _misreading(self, event: Any) -> ParseFailure | None:
        """Return a failure for what is valid YAML but never what its writer meant."""
        start = event.start_mark.index
        tag = getattr(event, "tag", None)
        if tag is not None and tag not in _HARMLESS_TAGS:
            at = self.text.index("!", start)
            return self._failure("found a tag", "while scanning a tag", at, at)
        plain = event.value if isinstance(event, yaml.ScalarEvent) and not event.style else ""
        if plain.startswith("\xa0"):
            return self._failure("found a no-break space", "", start, start)
        if plain.startswith("/") and self.builder.inside_brackets and _FOREIGN_COMMENT.match(plain):
            return self._failure("found a comment", "", start, start)
        # libyaml also ends a line at U+0085, U+2028 and U+2029, where the file was not cut.
        if isinstance(event, yaml.DocumentStartEvent) and self.has_ended:
            return self._failure("found a second document", "", start, start)
        return None

    def _failure(self, problem: str, context: str, at: int, since: int) -> ParseFailure:
        last = len(self.text.rstrip())
        at, since = self.base + min(at, last), self.base + min(since, last)
        return ParseFailure(problem, context, at, since, self.builder.inside_brackets)

    def _take(self, event: Any) -> None:
        start, end = self.base + event.start_mark.index, self.base + event.end_mark.index
        match event:
            case yaml.ScalarEvent():
                scalar = self._scalar(event)
                broken = bool(self.blanked) and any(scalar.start <= blank < end for blank in self.blanked)
                self.builder.scalar(scalar, broken=broken)
            case yaml.AliasEvent():
                self.builder.alias(str(event.anchor), Range(start, end))
            case yaml.CollectionStartEvent():
                is_map, inline = isinstance(event, yaml.MappingStartEvent), bool(event.flow_style)
                self.builder.open(self.base + self._start(event), is_map=is_map, inline=inline, anchor=event.anchor)
            case yaml.CollectionEndEvent():
                self.builder.close(end)
            case yaml.DocumentEndEvent():
                self.has_ended = True

    def _scalar(self, event: Any) -> Scalar:
        start = self._start(event)
        end = start + len(self.text[start : event.end_mark.index].rstrip(" \r\n"))
        is_null = not event.style and event.value in _NULLS and event.tag != _TEXT_TAG
        return Scalar(self.base + start, self.base + end, event.value, event.style, is_null, event.anchor)

    def _start(self, event: Any) -> int:
        """Where the node itself begins."""
        start: int = event.start_mark.index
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
