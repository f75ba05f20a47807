"""The node tree of a JSON document. A YAML parser would refuse some valid JSON, such as a surrogate pair."""

import json
import re

from flows.spec.report import Range, Report
from flows.spec.yaml_format.nodes import Scalar
from flows.spec.yaml_format.tree_builder import Size, Tree, TreeBuilder

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{}]|[^\s,:\[\]{}]+')


def is_json(text: str) -> bool:
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def json_tree(report: Report, body: Range, size: Size) -> Tree:
    """The body is known to be valid JSON, so its commas and colons need no reading."""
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
