"""Reading one scalar as the shape that its field has."""

import re
from collections.abc import Iterable
from decimal import Decimal

from flows.language.diagnostics import Fix
from flows.language.expressions.mistakes import ExpressionError
from flows.language.expressions.parser import OPEN, parse_condition, parse_template
from flows.language.expressions.tree import Condition, Template
from flows.language.report import Report
from flows.language.suggestions import nearest
from flows.language.wording import did_you_mean, listed, quoted
from flows.language.yaml_format import other_tools
from flows.language.yaml_format.checked import Checked
from flows.language.yaml_format.doubts import doubt_condition, doubt_template, doubt_text
from flows.language.yaml_format.inside_text import locate, replacing
from flows.language.yaml_format.nodes import Node, Scalar
from flows.language.yaml_format.shapes import Boolean, Choice, Name, Number, ScalarShape, Text
from flows.language.yaml_format.slips import CURLY_QUOTED, in_quotes

_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:_[0-9]+)*+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9][0-9]{0,2}\.000")
_WITH_UNIT = re.compile(r"([0-9]{1,9}) ?([A-Za-z]+)")
_UNITS = {
    "seconds": {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400},
    "bytes": {"mb": 10**6, "gb": 10**9, "mi": 2**20, "mib": 2**20, "gi": 2**30, "gib": 2**30},
}


def check_scalar(report: Report, node: Node, scalar: Scalar, shape: ScalarShape, label: str) -> Checked:
    """`node` is the scalar or an alias of it. `label` names it at the start of a sentence."""
    check = _ScalarCheck(report, node, scalar, label)
    if check.spoilt_by_curly_quotes(shape):
        return Checked(node, data=scalar.text)
    value: object
    match shape:
        case Text():
            return Checked(node, check.text(shape), scalar.text)
        case Name():
            value = check.name(shape)
        case Number():
            value = check.number(shape)
        case Boolean():
            value = check.boolean(shape)
        case Choice():
            value = check.choice(shape)
    return Checked(node, value, scalar.text if value is None else value)


def chosen(text: str, values: Iterable[str]) -> str | None:
    """Return the first of the values that the text spells, in any case."""
    lowered = text.lower()
    for value in values:
        if value.lower() == lowered:
            return value
    return None


class _ScalarCheck:
    def __init__(self, report: Report, node: Node, scalar: Scalar, label: str) -> None:
        self.report = report
        self.node = node
        self.scalar = scalar
        self.typed = scalar.text
        self.label = label

    def spoilt_by_curly_quotes(self, shape: ScalarShape) -> bool:
        curly = None if self.scalar.style else CURLY_QUOTED.fullmatch(self.typed)
        if not curly:
            return False
        is_prose = isinstance(shape, Text) and shape.syntax != "condition"
        message = "Curly quotes stay in the value, since YAML does not take them for quotes. Use straight ones."
        fix = self.report.fix("Use straight quotes", self.scalar, in_quotes(curly[1]))
        self.report.add("warning" if is_prose else "error", "curly-quotes", message, self.scalar, fix)
        return not is_prose

    def text(self, shape: Text) -> str | Template | Condition | None:
        size = len(self.typed.encode())
        if shape.max_bytes and size > shape.max_bytes:
            message = f"{self.label} takes {size:,} bytes. Shorten it to {shape.max_bytes:,} or fewer."
            self.report.error("too-long", message, self.node)
            return None
        if shape.name and not shape.name.pattern.fullmatch(self.typed):
            self.name(shape.name, "Only a person can be computed, as in `user:${{ inputs.manager }}`.")
            return None
        doubt_text(self.report, self.scalar)
        match shape.syntax:
            case "literal":
                return self.typed
            case "template":
                return self._template()
            case "condition":
                return self._condition()

    def name(self, shape: Name, on_expressions: str = "Expressions are not filled in here.") -> str:
        """A bad name is still a name, so that what refers to it raises no second complaint."""
        if not shape.pattern.fullmatch(self.typed):
            advice = on_expressions if OPEN in self.typed else shape.rule
            self.report.error("bad-name", f"{shape.noun} cannot be {quoted(self.typed)}. {advice}", self.node)
        return self.typed

    def number(self, shape: Number) -> int | float | None:
        number = Decimal(self.typed) if _NUMBER.fullmatch(self.typed) else None
        if number is None or (shape.whole and number != number.to_integral_value()):
            self._report_not_a_number(shape)
            return None
        if shape.whole and _THOUSANDS_OR_DECIMALS.fullmatch(self.typed):
            message = f"{quoted(self.typed)} could mean {number:.0f} or {number * 1000:.0f}. Write it with no point."
            self.report.error("wrong-type", message, self.node)
            return None
        if not Decimal(str(shape.minimum)) <= number <= shape.maximum:
            limits = f"from {shape.minimum:,} to {shape.maximum:,}"
            self.report.error("out-of-range", f"{self.label} must be {limits}, not {quoted(self.typed)}.", self.node)
            return None
        return int(number) if number == number.to_integral_value() else float(number)

    def boolean(self, shape: Boolean) -> bool | None:
        value = _BOOLEANS.get(self.typed.lower())
        if value is None:
            choices = "`true`, `false` or a list in `[ ]`" if shape.only else "`true` or `false`"
            message = f"{self.label} must be {choices}, not {quoted(self.typed)}."
            self.report.error("wrong-type", message, self.node)
        return value

    def choice(self, shape: Choice) -> str | None:
        value = chosen(self.typed, shape.values)
        if value is None:
            ours = other_tools.OUR_VALUES.get(self.typed.lower())
            guess = ours if ours in shape.values else nearest(self.typed, shape.values)
            message = (
                f"{self.label} cannot be {quoted(self.typed)}. {did_you_mean(guess, f'Use {listed(shape.values)}.')}"
            )
            self.report.error("bad-choice", message, self.node, self._changed_to(guess))
        return value

    def _report_not_a_number(self, shape: Number) -> None:
        kind = ("a whole number" if shape.whole else "a number") + (f" of {shape.unit}" if shape.unit else "")
        message = f"{self.label} must be {kind}, not {quoted(self.typed)}."
        converted = None
        if shape.unit and (amount := _WITH_UNIT.fullmatch(self.typed)) and amount[2].lower() in _UNITS[shape.unit]:
            converted = str(int(amount[1]) * _UNITS[shape.unit][amount[2].lower()])
            message += f" Write `{converted}`."
        self.report.error("wrong-type", message, self.node, self._changed_to(converted))

    def _changed_to(self, word: str | None) -> Fix | None:
        if word is None:
            return None
        # JSON needs the quotes kept.
        return self.report.fix(f"Change to `{word}`", self.node, in_quotes(word) if self.scalar.style else word)

    def _template(self) -> Template:
        template, mistakes = parse_template(self.typed)
        for mistake in mistakes:
            self._report_mistake(mistake)
        doubt_template(self.report, self.scalar, template)
        return template

    def _condition(self) -> Condition | None:
        try:
            condition = parse_condition(self.typed)
        except ExpressionError as mistake:
            self._report_mistake(mistake)
            return None
        doubt_condition(self.report, self.scalar, condition)
        return condition

    def _report_mistake(self, mistake: ExpressionError) -> None:
        stretch = mistake.start, mistake.end
        fix = replacing(self.report, self.scalar, *stretch, mistake.replacement) if mistake.replacement else None
        self.report.error(mistake.code, mistake.message, locate(self.report.source, self.scalar, *stretch), fix)
