"""The rules of a flow that involve more than one field."""

from collections.abc import Collection, Iterable

from flows.spec.report import Report
from flows.spec.wording import listed, quoted
from flows.spec.yaml_format.approval_rules import check_approval, check_approvals_are_needed, check_restart
from flows.spec.yaml_format.checked import Checked
from flows.spec.yaml_format.control_rules import check_control
from flows.spec.yaml_format.doubts import doubt_choices
from flows.spec.yaml_format.language import MAX_STEPS, RETRIED_KINDS
from flows.spec.yaml_format.name_rules import FlowScope, check_names
from flows.spec.yaml_format.program_rules import check_template
from flows.spec.yaml_format.step_graph import StepGraph, check_needs

# Following needs takes time that grows faster than the flow, so it is not done for one far past the limit on steps.
MAX_FOLLOWED_STEPS = 4 * MAX_STEPS


def check_flow(report: Report, name: str | None, spec: Checked, graph: StepGraph) -> None:
    _check_asked_values(report, spec["inputs"], "an input")
    _report_duplicates(report, graph.steps, "id", "a step")
    _report_duplicates(report, spec["triggers"].items, "webhook", "a webhook")
    for step in graph.steps:
        _check_step(report, step, name)
    if len(graph.steps) <= MAX_FOLLOWED_STEPS:
        check_needs(report, graph)
        _check_expressions(report, spec, graph)
        for step in graph.steps:
            check_restart(report, step, graph)
    # A misplaced or misspelt `needs` has its own message.
    if not report.error_count:
        check_approvals_are_needed(report, graph)


def _report_duplicates(report: Report, records: Iterable[Checked], field: str, noun: str) -> None:
    seen: dict[str, Checked] = {}
    for record in records:
        name = record[field]
        first = seen.setdefault(name.value, record)
        if name.value is not None and first is not record:
            line = report.line_number(first.node.start)
            message = f"There is already {noun} {quoted(name.value)}, on line {line}. Give this one another `{field}`."
            # A name that came through an alias is written only once, and that place is not at fault.
            report.error("duplicate-name", message, record.node if name.node is first[field].node else name.node)


def _check_asked_values(report: Report, declared: Checked, noun: str) -> None:
    _report_duplicates(report, declared.items, "name", noun)
    for each in declared.items:
        _check_default(report, each)
        doubt_choices(report, each["choices"])


def _check_default(report: Report, declared: Checked) -> None:
    default, choices = declared["default"], declared["choices"].value
    if choices and None not in choices and default.value is not None and default.value not in choices:
        message = f"The default {quoted(default.value)} is not among the `choices`. Use {listed(choices)}."
        report.error("bad-choice", message, default.node)


def _check_step(report: Report, step: Checked, flow_name: str | None) -> None:
    kind = step["kind"].value
    check_template(report, step["template"])
    if flow_name and step["flow"].value == flow_name:
        message = f"The flow {quoted(flow_name)} cannot run itself. Name another flow, or use `repeat`."
        report.error("calls-itself", message, step["flow"].node)
    if kind and kind not in RETRIED_KINDS and step["retry"].value and step["retry"].value["max"]:
        message = f"`retry` does nothing here: only a person tries a failed {kind} step again. Remove it."
        report.warning("no-effect", message, step["retry"].heading)
    check_control(report, step)
    if kind == "approval":
        check_approval(report, step)
        _check_asked_values(report, step["fields"], "a field")


def _input_names(inputs: Checked) -> Collection[str] | None:
    names = dict.fromkeys(declared["name"].value for declared in inputs.items)
    return None if inputs.unreadable or None in names else names


def _check_expressions(report: Report, spec: Checked, graph: StepGraph) -> None:
    inputs = _input_names(spec["inputs"])
    check_names(report, spec["outputs"], FlowScope(inputs, graph, readable=graph.by_id))
    check_names(report, spec["concurrency"], FlowScope(inputs, graph, readable=(), has_begun=False))
    for step in graph.steps:
        own_id = step["id"].value
        ancestors = graph.ancestors_of(step) - {own_id}
        for name, field in step.fields.items():
            readable = ancestors | {own_id} if name == "repeat" else ancestors
            has_item = name == "inputs" and "for_each" in step
            check_names(report, field, FlowScope(inputs, graph, readable, own_id, has_item=has_item))
