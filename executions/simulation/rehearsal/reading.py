"""Reading cases, and checking them against their flow. Nothing in a case is ever ignored."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from executions.engine.fan_out import NotAListError, items_in
from executions.engine.states import State
from executions.simulation.rehearsal.cases import Case, Expectation, ScriptedAttempt
from executions.simulation.rehearsal.controls import Control, controls_of
from flows.base.errors import InvalidError
from flows.definitions.inputs import complete_form, complete_inputs
from flows.language.diagnostics import Diagnostic
from flows.language.environments import unqualified, variables_for
from flows.language.json_values import MAX_ITEMS, compact, read_json
from flows.language.plan import MAX_INPUT_BYTES, ApprovalStep, Input, Plan, Step
from flows.language.report import FILE_START, Place, Range, ReadingStoppedError, Report
from flows.language.text import check_text, report_on
from flows.language.wording import quoted
from flows.language.yaml_format.checked import Checked
from flows.language.yaml_format.checking import check
from flows.language.yaml_format.json_fields import json_text
from flows.language.yaml_format.nodes import MapNode, entries_of, is_absent, resolved
from flows.language.yaml_format.parts import parts_of
from flows.language.yaml_format.reader import parse
from flows.language.yaml_format.shapes import AnyJson, Boolean, Choice, Field, ListOf, Number, Record, Shape, Text
from flows.language.yaml_format.tree_builder import Size

# For each field of a scripted attempt, the results with which it has an effect.
_COUNTS_WITH = {
    "outputs": ("succeed", "restart", "arrive"),
    "json": ("succeed", "fail", "arrive"),
    "fields": ("approve",),
    "failing": ("fail",),
    "acted": ("fail",),
    "seconds": ("succeed", "fail", "block", "restart", "approve", "deny", "request_changes", "arrive"),
}

MOST_CASES = 1000
_TEXT = Text(max_bytes=MAX_INPUT_BYTES)
_SECONDS = Number(0, 366 * 86400, unit="seconds")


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
        step_id: tuple(
            _scripted_attempt(report, scripted, plan.by_id[step_id])
            for scripted in attempts.items
            if not scripted.unreadable
        )
        for step_id, attempts in written["steps"].fields.items()
        if step_id in plan.by_id
    }
    expect = _expectation(report, written["expect"])
    variables: Mapping[str, str] = {}
    with _reported(report, written["vars"], written) as given:
        # Inputs that were refused have chosen no environment.
        variables = _variables(plan, inputs, given) if given is not None and (inputs or not plan.inputs) else {}
    return Case(name=written["name"].value or "", inputs=inputs, variables=variables, steps=steps, expect=expect)


def _variables(plan: Plan, inputs: Mapping[str, str], given: Mapping[str, str]) -> dict[str, str]:
    wanted = plan.variables_read(inputs)
    values = variables_for(wanted, given)
    if missing := sorted(wanted - values.keys()):
        raise InvalidError(f"The flow reads variables that the case does not give under `vars`: {', '.join(missing)}.")
    return values


def _check_none_is_empty(report: Report, case: Checked) -> None:
    """In a flow, a key with nothing after it is left out. Here that would drop a check without a word."""
    attempts = (attempt for listed in case["steps"].fields.values() for attempt in listed.items)
    in_json = {id(part) for attempt in attempts for part in attempt["json"].walk()}
    maps = (resolved(part.node) for part in case.walk() if not (part.unreadable or id(part) in in_json))
    for entry in (entry for node in maps if isinstance(node, MapNode) for entry in entries_of(node).values()):
        if is_absent(entry.value) and entry.key.text not in ("name", "expect", "state"):
            message = f'{quoted(entry.key.text)} has no value. Fill it in or remove it. Empty text is written `""`.'
            report.error("missing-field", message, entry.key)


def _scripted_attempt(report: Report, written: Checked, step: Step) -> ScriptedAttempt:
    stated = {name: field.data for name, field in written.fields.items() if not field.unreadable}
    result = written.value["result"]
    for name, results in _COUNTS_WITH.items():
        # A `for_each` has its counts also when it fails.
        are_counts = (name, result) == ("outputs", "fail") and step.for_each
        if result and name in stated and result not in results and not are_counts:
            message = f"`{name}` counts for nothing when the result is `{result}`. Remove it."
            report.error("no-effect", message, written[name].heading)
    if isinstance(step, ApprovalStep) and result == "approve":
        with _reported(report, written["fields"], written) as given:
            stated["fields"] = complete_form(step.fields, given) if given is not None else {}
    if "json" in stated:
        stated["json"] = compact(read_json(json_text(written["json"].value)))
    if "items" in stated:
        try:
            items_in(stated["items"], "`items`")
        except NotAListError as error:
            report.error("wrong-type", str(error), written["items"].node)
    return ScriptedAttempt(**stated | {"result": result})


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
    """Yield the values to check, or None if one of them is reported already. A refusal is reported."""
    is_readable = not any(part.unreadable for part in values.walk())
    try:
        yield _stated(values) if is_readable else None
    except InvalidError as error:
        first = next(iter(owner.fields.values()), owner)
        place: Place = values.key or first.heading
        report.error("bad-choice" if values.key else "missing-field", str(error), place)


def file_shape(plan: Plan) -> Record:
    """The shape of a flow's cases file. Its steps, inputs and outputs are fields, so no other name gets through."""
    cases = ListOf(case_shape(plan, must_expect=True), min_items=1, max_items=MOST_CASES)
    return Record("a cases file", (Field("cases", cases, "A list of cases.", required=True),), ignored_prefixes=("x-",))


def case_shape(plan: Plan, *, must_expect: bool) -> Record:
    flow = f"the flow `{plan.name}`"
    controls = controls_of(plan)
    step_shapes = {
        step_id: ListOf(_attempt_shape(control), min_items=1, lone_item="kept") for step_id, control in controls.items()
    }
    decided = {
        step.id: f"`{step.id}` is a {step.kind}, which the engine decides. Set the steps before it."
        for step in plan.steps
        if step.id not in controls
    }
    variables = {each: _TEXT for name in sorted(plan.variables_read({})) for each in (unqualified(name), name)}
    fields = (
        Field("name", Text(max_bytes=200), "What the case shows.", required=must_expect),
        Field("inputs", _named("an input", flow, {each.name: _TEXT for each in plan.inputs}), "The flow's inputs."),
        Field("vars", _named("a variable", flow, variables), "Its variables.", mistaken_for=("variables",)),
        Field("steps", _named("a step", flow, step_shapes, decided), "How each step goes."),
        Field(
            "expect",
            _expectation_shape(plan, flow),
            "What should come of it, such as `{state: Succeeded}`.",
            required=must_expect,
            mistaken_for=("expected", "expects", "assert", "then"),
        ),
    )
    return Record("a case", fields)


def _attempt_shape(control: Control) -> Record:
    step, results = f"`{control.step}`", control.results
    fields = [
        Field(
            "result", Choice(results), "How it ends.", default=results[0], mistaken_for=("outcome", "state", "verdict")
        ),
        Field("seconds", _SECONDS, "How long it takes.", default=0, mistaken_for=("after", "duration")),
    ]
    if "arrive" not in results:
        fields.append(Field("comment", _TEXT, "What is said with it.", mistaken_for=("reason", "feedback", "summary")))
    if control.takes_json:
        fields.append(Field("json", AnyJson(Text()), "Its JSON.", mistaken_for=("response", "body")))
    if control.calls_flow:
        fields.append(Field("acted", Boolean(), "Whether the child had started a step that runs only once."))
    if "approve" in results:
        form = _named("a field", f"the form of {step}", _values(control.fields))
        fields.append(Field("fields", form, "The values on its form.", mistaken_for=("outputs", "form")))
        fields.append(Field("by", Text(max_bytes=1000), "Who decides."))
    elif control.fans_out:
        fields.append(Field("failing", ListOf(Number(1, MAX_ITEMS), 1, lone_item="listed"), "The items that fail."))
        fields += [Field("items", Text(), "The JSON list that its file would hold.")] if control.reads_list else []
    else:
        outputs = _named("an output", f"{step} that the flow reads", _values(control.outputs))
        fields.append(Field("outputs", outputs, "Its outputs.", mistaken_for=("data",)))
    return Record(f"an attempt of {step}", tuple(fields))


def _expectation_shape(plan: Plan, flow: str) -> Record:
    def by_step(shape: Shape) -> Record:
        return _named("a step", flow, dict.fromkeys(plan.by_id, shape))

    at_rest = tuple(state.value for state in State if state not in (State.PENDING, State.SKIPPED))
    fields = (
        Field("state", Choice(at_rest), "The execution's state.", required=True),
        Field("outputs", _named("an output", flow, dict.fromkeys(plan.outputs, _TEXT)), "The flow's outputs."),
        Field("states", by_step(Choice(tuple(state.value for state in State))), "By step.", mistaken_for=("steps",)),
        Field("attempts", by_step(Number(0, 100_000)), "How many attempts each step makes."),
        Field("contains", by_step(_TEXT), "Text in a step's filled-in work.", mistaken_for=("commands",)),
    )
    return Record("`expect`", fields)


def _values(declared: Iterable[Input]) -> dict[str, Shape]:
    return {each.name: Choice(each.choices) if each.choices and each.type == "text" else _TEXT for each in declared}


def _named(member: str, noun: str, shapes: Mapping[str, Shape], unsupported: Mapping[str, str] | None = None) -> Record:
    fields = tuple(Field(name, shape, "") for name, shape in shapes.items())
    return Record(noun, fields, member=member, unsupported=unsupported or {})
