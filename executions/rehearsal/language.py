"""The shape of a cases file for one flow. Its steps, inputs and outputs are fields, so no other name gets through."""

from collections.abc import Iterable, Mapping

from executions.engine.states import State
from executions.rehearsal.controls import Control, controls_of
from flows.spec.item_lists import MAX_ITEMS
from flows.spec.plan import MAX_INPUT_BYTES, Input, Plan
from flows.spec.yaml_format.shapes import Boolean, Choice, Field, ListOf, Number, Record, Shape, Text

MOST_CASES = 1000
_TEXT = Text(max_bytes=MAX_INPUT_BYTES)
_SECONDS = Number(0, 366 * 86400, unit="seconds")


def file_shape(plan: Plan) -> Record:
    cases = ListOf(case_shape(plan, must_expect=True), min_items=1, max_items=MOST_CASES)
    return Record("a cases file", (Field("cases", cases, "A list of cases.", required=True),), ignored_prefixes=("x-",))


def case_shape(plan: Plan, *, must_expect: bool) -> Record:
    flow = f"the flow `{plan.name}`"
    controls = controls_of(plan)
    turns = {step_id: ListOf(_turn(control), min_items=1, lone_item="kept") for step_id, control in controls.items()}
    decided = {
        step.id: f"`{step.id}` is a {step.kind}, which the engine decides. Set the steps before it."
        for step in plan.steps
        if step.id not in controls
    }
    fields = (
        Field("name", Text(max_bytes=200), "What the case shows.", required=must_expect),
        Field("inputs", _named("an input", flow, {each.name: _TEXT for each in plan.inputs}), "The flow's inputs."),
        Field("steps", _named("a step", flow, turns, decided), "How each step goes."),
        Field(
            "expect",
            _expectation(plan, flow),
            "What should come of it, such as `{state: Succeeded}`.",
            required=must_expect,
            mistaken_for=("expected", "expects", "assert", "then"),
        ),
    )
    return Record("a case", fields)


def _turn(control: Control) -> Record:
    step, results = f"`{control.step}`", control.results
    fields = [
        Field(
            "result", Choice(results), "How it ends.", default=results[0], mistaken_for=("outcome", "state", "verdict")
        ),
        Field("seconds", _SECONDS, "How long it takes.", default=0, mistaken_for=("after", "duration")),
    ]
    if "arrive" not in results:
        fields.append(Field("comment", _TEXT, "What is said with it.", mistaken_for=("reason", "feedback", "summary")))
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


def _expectation(plan: Plan, flow: str) -> Record:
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
    return {each.name: Choice(each.choices) if each.choices else _TEXT for each in declared}


def _named(member: str, noun: str, shapes: Mapping[str, Shape], unsupported: Mapping[str, str] | None = None) -> Record:
    fields = tuple(Field(name, shape, "") for name, shape in shapes.items())
    return Record(noun, fields, member=member, unsupported=unsupported or {})
