"""Warnings about a value that is valid, and seldom what its writer meant."""

import re
from collections.abc import Iterator
from decimal import Decimal

from flows.language.expressions.evaluation import as_number, is_true
from flows.language.expressions.parser import OPEN
from flows.language.expressions.tree import Comparison, Condition, Constant, Expression, Logic, Not, Template
from flows.language.report import Range, Report
from flows.language.wording import quoted
from flows.language.yaml_format.checked import Checked
from flows.language.yaml_format.inside_text import locate
from flows.language.yaml_format.nodes import Scalar

# A comment that looks like the rest of a sentence: `Close #12`, `Close #${{ inputs.number }}`.
_DOUBTFUL_COMMENT = re.compile(r" +(#[0-9$][^\r\n]*)")
# A name of a flow's, in the braces of another template language.
_OTHER_BRACES = re.compile(r"(?:\$ ?\{\{?|\{\{) *((?:inputs|steps|secrets|execution)\.[\w.-]+) *\}\}?")
# Without braces, only a name in capitals, since a price or a password hash may hold a `$` too.
_SHELL_VARIABLE = re.compile(r"\$\{[A-Za-z_]\w*+(?::?[-+=?][^{}]*+)?\}|(?<![\w$])\$[A-Z][A-Z0-9_]++(?![\w$])")
# How many values each field of a cron line has. A step of just that many, as in `*/60`, does what it says.
_CRON_SIZES = (60, 24, 31, 12, 7)
_CRON_STEP = re.compile(r"(?:([0-9]+)-([0-9]+)|[^,/]+)/([0-9]+)")
_GITHUB_FILE = re.compile(r"\$GITHUB_(?:OUTPUT|ENV)\b")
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
    if found := _OTHER_BRACES.search(_own_text(template)):
        message = f"{quoted(found[0])} stays as it is. To fill in its value, write `{OPEN} {found[1]} }}}}`."
        start = scalar.text.find(found[0])
        report.warning("bad-expression", message, locate(report.source, scalar, start, start + len(found[0])))


def doubt_script(report: Report, scalar: Scalar) -> None:
    if found := _GITHUB_FILE.search(scalar.text):
        message = f'{quoted(found[0])} is not set here. Add `name=value` to "$SAYSO_OUTPUTS" for later steps to read.'
        report.warning("bad-command", message, locate(report.source, scalar, *found.span()))
    # A here-document may hold prose.
    if scalar.text.isascii() or "<<" in scalar.text:
        return
    if found := next((each for each in _TYPESET_IN_SHELL.finditer(scalar.text) if each[1]), None):
        message = f"A shell takes {quoted(found[1])} for part of a word. Type a plain space, quote or `-` in its place."
        report.warning("bad-command", message, locate(report.source, scalar, found.start(), found.end() + 1))


def doubt_env(report: Report, env: Checked) -> None:
    """Warn of the first doubtful variable only. A value of several lines is likely a script or a file's content."""
    for value in env.fields.values():
        if not isinstance(value.value, Template) or "\n" in value.data.strip():
            continue
        if found := _SHELL_VARIABLE.search(_own_text(value.value)):
            message = (
                f"{quoted(found[0])} stays as it is, since no shell reads `env`. Use `{OPEN} inputs.name }}}}` or "
                f"`{OPEN} secrets.NAME }}}}`, or set it in a script. To keep the `$`, write `{OPEN} '$' }}}}`."
            )
            start = value.data.find(found[0])
            report.warning("bad-expression", message, locate(report.source, value.scalar, start, start + len(found[0])))
            return


def doubt_choices(report: Report, choices: Checked) -> None:
    by_number: dict[Decimal, str] = {}
    for choice in choices.items:
        number = as_number(choice.value)
        if number is not None and (first := by_number.setdefault(number, choice.value)) != choice.value:
            message = (
                f"{quoted(first)} and {quoted(choice.value)} are the same number, so no condition can tell them apart. "
                f"Make text of them, such as {quoted('v' + first)} and {quoted('v' + choice.value)}."
            )
            report.warning("bad-choice", message, choice.node)
            return


def doubt_cron(report: Report, line: Checked) -> None:
    """Warn of a valid cron line that misleads: `*/90` is meant as every 90 minutes, and is due every hour."""
    for field, size in zip(line.value.split(), _CRON_SIZES, strict=False):
        for term in _CRON_STEP.finditer(field):
            first, last, step = term.groups()
            if int(step) > (int(last) - int(first) + 1 if last else size):
                message = (
                    f"{quoted(term[0])} steps past the end of its range, so it matches only the first value. "
                    "Use a smaller step, or list the times, in several triggers if need be."
                )
                report.warning("bad-cron", message, line.node)
                return


def doubt_condition(report: Report, scalar: Scalar, condition: Condition) -> None:
    for test in _tests_in(condition.expression):
        match test:
            case Constant(str(text)) if is_true(text):
                message = f"By itself, {quoted(text)} is always true. Compare each value: `a == 'x' || a == 'y'`."
                report.warning("bad-expression", message, scalar)
            case Comparison("==" | "!=", Not(), Constant(str(text))) if text not in ("true", "false"):
                message = "`!` applies first, and gives `true` or `false`. Write `!(a == b)` or `a != b`."
                report.warning("bad-expression", message, scalar)


def _own_text(template: Template) -> str:
    return "\0".join(part for part in template.parts if isinstance(part, str))


def _tests_in(expression: Expression) -> Iterator[Expression]:
    """The parts of an expression that count only as true or false."""
    match expression:
        case Logic(_, operands):
            for operand in operands:
                yield from _tests_in(operand)
        case Not(operand):
            yield from _tests_in(operand)
        case _:
            yield expression
