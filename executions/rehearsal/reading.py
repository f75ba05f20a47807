"""Reading cases, and checking them against their flow. Nothing in a case is ever ignored."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from executions.engine.fan_out import NotAListError, items_in
from executions.engine.states import State
from executions.rehearsal.cases import Case, Expectation, Turn
from executions.rehearsal.language import case_shape, file_shape
from flows.inputs import complete_form, complete_inputs
from flows.spec.diagnostics import Diagnostic
from flows.spec.plan import ApprovalStep, FlowStep, Plan, Step
from flows.spec.report import FILE_START, Place, Range, ReadingStoppedError, Report
from flows.spec.source_text import check_text, report_on
from flows.spec.wording import quoted
from flows.spec.yaml_format.checked import Checked
from flows.spec.yaml_format.checking import check
from flows.spec.yaml_format.nodes import MapNode, entries_of, is_absent, resolved
from flows.spec.yaml_format.parts import parts_of
from flows.spec.yaml_format.reader import parse
from flows.spec.yaml_format.shapes import Record
from flows.spec.yaml_format.tree_builder import Size
from flows.workspaces.errors import InvalidError

# The results with which a field of a turn counts for something.
_COUNTS_WITH = {
    "outputs": ("succeed", "restart", "arrive"),
    "fields": ("approve",),
    "failing": ("fail",),
    "acted": ("fail",),
    "seconds": ("succeed", "fail", "block", "restart", "approve", "deny", "request_changes", "arrive"),
}


@dataclass(frozen=True)
class CasesReading:
    # Empty if there is an error.
    cases: tuple[Case, ...]
    diagnostics: tuple[Diagnostic, ...]


def read_cases(source: str | bytes, plan: Plan) -> CasesReading:
    report = report_on(source)
    cases: list[Case] = []
    with suppress(ReadingStoppedError):
        written = _root(report, source, file_shape(plan))["cases"].items
        _check_names_differ(report, written)
        cases = [case for each in written if (case := _case(report, each, plan))]
    is_valid = all(found.severity != "error" for found in report.diagnostics)
    return CasesReading(tuple(cases) if is_valid else (), report.diagnostics)


def case_from(data: Mapping[str, Any], plan: Plan) -> Case:
    """One case as JSON data, which need not have a name or expect anything. Raises InvalidError."""
    source = json.dumps(data)
    report, case = report_on(source), None
    with suppress(ReadingStoppedError):
        case = _case(report, _root(report, source, case_shape(plan, must_expect=False)), plan)
    errors = [found.message for found in report.diagnostics if found.severity == "error"]
    if errors or case is None:
        raise InvalidError(" ".join(errors[:5]))
    return case


def _root(report: Report, source: str | bytes, shape: Record) -> Checked:
    check_text(report, source)
    parts = parts_of(report.source)
    if (first := next(parts, None)) is None:
        report.stop("no-document", "The file holds no document. Write a list of `cases`.", FILE_START)
    if second := next(parts, None):
        place = Range(second.body.start, report.line_at(second.body.start).end)
        report.error("unsupported", "A cases file is one document. Add these to its list of `cases`.", place)
    if (tree := parse(report, first.body, Size())) is None:
        raise ReadingStoppedError
    return check(report, tree.root, shape)


def _check_names_differ(report: Report, cases: Iterable[Checked]) -> None:
    seen: dict[str, Checked] = {}
    for name in (case["name"] for case in cases):
        if name.value is not None and (first := seen.setdefault(name.value, name)) is not name:
            line = report.line_number(first.node.start)
            report.error("duplicate-name", f"The case on line {line} has this name too. Rename one.", name.node)


def _case(report: Report, written: Checked, plan: Plan) -> Case | None:
    if written.unreadable:
        return None
    _check_none_is_empty(report, written)
    inputs: Mapping[str, str] = {}
    with _reported(report, written["inputs"], written) as given:
        inputs = complete_inputs(plan, given) if given is not None else {}
    steps = {
        step_id: tuple(_turn(report, turn, plan.by_id[step_id]) for turn in turns.items if not turn.unreadable)
        for step_id, turns in written["steps"].fields.items()
        if step_id in plan.by_id
    }
    expect = _expectation(report, written["expect"])
    return Case(name=written["name"].value or "", inputs=inputs, steps=steps, expect=expect)


def _check_none_is_empty(report: Report, case: Checked) -> None:
    """In a flow, a key with nothing after it is left out. Here that would drop a check without a word."""
    maps = (resolved(part.node) for part in case.walk() if not part.unreadable)
    for entry in (entry for node in maps if isinstance(node, MapNode) for entry in entries_of(node).values()):
        if is_absent(entry.value) and entry.key.text not in ("name", "expect", "state"):
            message = f'{quoted(entry.key.text)} has no value. Fill it in or remove it. Empty text is written `""`.'
            report.error("missing-field", message, entry.key)


def _turn(report: Report, written: Checked, step: Step) -> Turn:
    stated = {name: field.data for name, field in written.fields.items() if not field.unreadable}
    result = written.value["result"]
    for name, results in _COUNTS_WITH.items():
        # A `for_each` has its counts also when it fails.
        are_counts = (name, result) == ("outputs", "fail") and isinstance(step, FlowStep) and step.for_each
        if result and name in stated and result not in results and not are_counts:
            message = f"`{name}` counts for nothing when the result is `{result}`. Remove it."
            report.error("no-effect", message, written[name].heading)
    if isinstance(step, ApprovalStep) and result == "approve":
        with _reported(report, written["fields"], written) as given:
            stated["fields"] = complete_form(step.fields, given) if given is not None else {}
    if "items" in stated:
        try:
            items_in(stated["items"], "`items`")
        except NotAListError as error:
            report.error("wrong-type", str(error), written["items"].node)
    return Turn(**stated | {"result": result})


def _expectation(report: Report, written: Checked) -> Expectation | None:
    if not (state := written["state"].value):
        return None
    if state != State.SUCCEEDED and written["outputs"].fields:
        message = "Only an execution that succeeds has outputs. Remove them, or expect `Succeeded`."
        report.error("conflicting-fields", message, written["outputs"].heading)
    for text in written["contains"].fields.values():
        if text.value == "":
            report.error("no-effect", "Everything contains empty text. Say what to look for.", text.node)
    return Expectation(
        state=State(state),
        outputs=_stated(written["outputs"]),
        states={step_id: State(name) for step_id, name in _stated(written["states"]).items()},
        attempts=_stated(written["attempts"]),
        contains=_stated(written["contains"]),
    )


def _stated(written: Checked) -> dict[str, Any]:
    return {name: field.value for name, field in written.fields.items() if not field.unreadable}


@contextmanager
def _reported(report: Report, values: Checked, owner: Checked) -> Iterator[dict[str, str] | None]:
    """Gives the values to check, or None if a slip among them is reported already, and reports a refusal."""
    is_readable = not any(part.unreadable for part in values.walk())
    try:
        yield _stated(values) if is_readable else None
    except InvalidError as error:
        first = next(iter(owner.fields.values()), owner)
        place: Place = values.key or first.heading
        report.error("bad-choice" if values.key else "missing-field", str(error), place)
