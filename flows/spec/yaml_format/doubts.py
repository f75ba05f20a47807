"""Warnings about a value that is valid, and seldom what its writer meant."""

import re
from collections.abc import Iterator

from flows.spec.expressions.evaluation import is_true
from flows.spec.expressions.fields import OPEN
from flows.spec.expressions.tree import Comparison, Condition, Constant, Expression, Logic, Not, Template
from flows.spec.report import Range, Report
from flows.spec.wording import quoted
from flows.spec.yaml_format.inside_text import locate
from flows.spec.yaml_format.nodes import Scalar

# A comment that looks like the rest of a sentence: `Close #12`, `Close #${{ inputs.number }}`.
_DOUBTFUL_COMMENT = re.compile(r" +(#[0-9$][^\r\n]*)")
# A name of a flow's, in the braces of another template language.
_OTHER_BRACES = re.compile(r"(?:\$ ?\{\{?|\{\{) *((?:inputs|steps|secrets|execution)\.[\w.-]+) *\}\}?")
_SWALLOWED_NEEDS = re.compile(r"\n(needs: (?:\[.*\]|[a-z][\w-]*))\s*\Z")
# Quoted text and comments are passed over. The group is what a word processor or a chat makes of `"`, `-` or a space.
_TYPESET_IN_SHELL = re.compile(
    r"""\$'(?:[^'\\]|\\.)*+' | '[^']*' | "(?:\$\([^()]*+\)|[^"\\]|\\.)*+" | (?<![^\s;])\#[^\n]* | \\.
      | ([\xa0\u200b] | (?<![^\s=]) (?:[\u201c\u2018] | [\u2013\u2014](?=\w)))""",
    re.DOTALL | re.VERBOSE,
)


def doubt_text(report: Report, scalar: Scalar) -> None:
    """A `needs` that is indented too far joins the text above it, and so drops an approval."""
    if scalar.style == "|" and (found := _SWALLOWED_NEEDS.search(scalar.text)):
        message = "This line is part of the text above it. If the step is to wait, line `needs` up with its `id`."
        report.warning("indentation", message, locate(report.source, scalar, *found.span(1)))


def doubt_template(report: Report, scalar: Scalar, template: Template) -> None:
    if not scalar.style and (comment := _DOUBTFUL_COMMENT.match(report.source, scalar.end)):
        message = "YAML takes this for a comment and drops it. If it is part of the text, quote the whole value."
        report.warning("cut-by-comment", message, Range(*comment.span(1)))
    if found := _OTHER_BRACES.search("\0".join(part for part in template.parts if isinstance(part, str))):
        message = f"{quoted(found[0])} stays as it is. To fill in its value, write `{OPEN} {found[1]} }}}}`."
        start = scalar.text.find(found[0])
        report.warning("bad-expression", message, locate(report.source, scalar, start, start + len(found[0])))


def doubt_script(report: Report, scalar: Scalar) -> None:
    # A here-document may hold prose.
    if scalar.text.isascii() or "<<" in scalar.text:
        return
    if found := next((each for each in _TYPESET_IN_SHELL.finditer(scalar.text) if each[1]), None):
        message = f"A shell takes {quoted(found[1])} for part of a word. Type a plain space, quote or `-` in its place."
        report.warning("bad-command", message, locate(report.source, scalar, found.start(), found.end() + 1))


def doubt_condition(report: Report, scalar: Scalar, condition: Condition) -> None:
    for test in _tests_in(condition.expression):
        match test:
            case Constant(str(text)) if is_true(text):
                message = f"By itself, {quoted(text)} is always true. Compare each value: `a == 'x' || a == 'y'`."
                report.warning("bad-expression", message, scalar)
            case Comparison("==" | "!=", Not(), Constant(str(text))) if text not in ("true", "false"):
                message = "`!` applies first, and gives `true` or `false`. Write `!(a == b)` or `a != b`."
                report.warning("bad-expression", message, scalar)


def _tests_in(expression: Expression) -> Iterator[Expression]:
    """The parts that count only as true or false."""
    match expression:
        case Logic(_, operands):
            for operand in operands:
                yield from _tests_in(operand)
        case Not(operand):
            yield from _tests_in(operand)
        case _:
            yield expression
