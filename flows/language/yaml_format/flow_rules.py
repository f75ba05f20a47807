"""The rules that involve several fields of a flow: its inputs, steps, approvals, handlers and `for_each`."""

from collections.abc import Iterable, Mapping

from flows.language.expressions.tree import Template
from flows.language.json_values import JsonError, is_item_name, read_items
from flows.language.names import Approver
from flows.language.plan import APPROVAL_OUTPUTS
from flows.language.program import leaves_drive
from flows.language.report import Report
from flows.language.wording import in_words, listed, quoted
from flows.language.yaml_format.checked import Checked
from flows.language.yaml_format.http_rules import check_request
from flows.language.yaml_format.input_rules import check_input
from flows.language.yaml_format.language import FILLED_FOR_EACH_ITEM, MAX_STEPS, RETRIED_KINDS
from flows.language.yaml_format.name_rules import FlowScope, check_names, names_read
from flows.language.yaml_format.program_rules import check_template
from flows.language.yaml_format.step_graph import StepGraph, check_needs

# Following needs takes time that grows faster than the flow, so it is not done for one far past the limit on steps.
MAX_FOLLOWED_STEPS = 4 * MAX_STEPS


def check_flow(report: Report, name: str | None, spec: Checked, graph: StepGraph) -> None:
    _check_asked_values(report, spec["inputs"], "an input")
    _report_duplicates(report, graph.steps, "id", "a step")
    _report_duplicates(report, spec["triggers"].items, "webhook", "a webhook")
    if isinstance(key := spec["unique_key"].value, Template) and key.is_fixed:
        message = "This key never changes, so the flow can run only once. Read an input, as in `${{ inputs.order }}`."
        report.warning("bad-expression", message, spec["unique_key"].node)
    if spec["guarded_by_caller"].value and any("event" not in trigger for trigger in spec["triggers"].items):
        message = (
            "A flow with `guarded_by_caller` runs only as a child, so no trigger can start it. Move them to its caller."
        )
        report.error("conflicting-fields", message, spec["triggers"].heading)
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
        check_input(report, each)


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
    if kind == "http":
        check_request(report, step)
    if kind == "approval":
        check_approval(report, step)
        _check_asked_values(report, step["fields"], "a field")


def _input_types(inputs: Checked) -> Mapping[str, str | None] | None:
    names = {declared["name"].value: declared["type"].value for declared in inputs.items}
    return None if inputs.unreadable or None in names else names


def _check_expressions(report: Report, spec: Checked, graph: StepGraph) -> None:
    inputs = _input_types(spec["inputs"])
    check_names(report, spec["outputs"], FlowScope(inputs, graph, readable=graph.by_id))
    for key in (spec["concurrency"], spec["unique_key"]):
        check_names(report, key, FlowScope(inputs, graph, readable=(), has_begun=False))
    for step in graph.steps:
        own_id = step["id"].value
        ancestors = graph.ancestors_of(step) - {own_id}
        for name, field in step.fields.items():
            readable = ancestors | {own_id} if name == "repeat" else ancestors
            has_item = name in FILLED_FOR_EACH_ITEM and "for_each" in step
            check_names(report, field, FlowScope(inputs, graph, readable, own_id, has_item=has_item))


def check_approval(report: Report, step: Checked) -> None:
    if "when" in step and "optional" not in step:
        message = (
            "When this condition skips the approval, the steps that need it are skipped too. "
            "Add `optional: true` to let them run unapproved, or `optional: false` to confirm it."
        )
        report.warning("skippable-approval", message, step["when"].heading)
    _check_quorum(report, step)
    _check_routing(report, step)
    for field in step["fields"].items:
        if field["name"].value in APPROVAL_OUTPUTS:
            message = f"Every approval has an output {quoted(field['name'].value)}. Give this field another `name`."
            report.error("duplicate-name", message, field["name"].node)
    for path in step["files"].items:
        if path.value is not None and leaves_drive(path.data):
            message = "A request shows files of the execution's own folder. Give a path under `/flow`, with no `..`."
            report.error("bad-path", message, path.node)


def check_restart(report: Report, step: Checked, graph: StepGraph) -> None:
    target, own_id = step["restart_from"], step["id"].value
    earlier = graph.ancestors_of(step) - {own_id}
    if target.value is None or target.value in earlier or not graph.knows_every_id:
        return
    if target.value not in graph.by_id:
        report.error("unknown-step", graph.explain_unknown(target.value, own_id)[0], target.node)
        return
    choices = [step_id for step_id in graph.by_id if step_id in earlier]
    advice = f"Name {listed(choices)}, or add it to `needs`." if choices else "Add it to `needs`."
    message = f"Work can only go back to a step that this one depends on, and {quoted(target.value)} is none. {advice}"
    report.error("not-a-dependency", message, target.node)


def check_approvals_are_needed(report: Report, graph: StepGraph) -> None:
    """Other tools run a list in order, so people expect an approval to hold back what is listed after it."""
    needed = {need for step in graph.steps for need in graph.needs_of(step)}
    for place, step in enumerate(graph.steps):
        if step["kind"].value != "approval" or step["id"].value in needed:
            continue
        later = (
            each["id"].value
            for each in graph.steps[place + 1 :]
            if each["kind"].value != "approval" and each["run_on"].value != "failure"
        )
        earlier = graph.ancestors_of(step)
        if unguarded := [step_id for step_id in later if step_id not in earlier]:
            message = (
                f"No step needs this approval, so {listed(unguarded, 'and')} can run without it. "
                f"Add {quoted(step['id'].value)} to the `needs` of what must wait, or list the approval last."
            )
            report.warning("no-effect", message, step["id"].node)


def named_in(step: Checked) -> list[Checked]:
    """An approval's approvers, and all that its escalations add."""
    return [*step["approvers"].items, *(item for level in step["escalate"].items for item in level["to"].items)]


def is_computed(approver: Checked) -> bool:
    return isinstance(approver.value, Template) and not approver.value.is_fixed


def _check_routing(report: Report, step: Checked) -> None:
    if step["within"].items and not any(item.unreadable or is_computed(item) for item in named_in(step)):
        # Someone who wrote it expects it to narrow the approvers, and it would not.
        message = "`within` limits only computed approvers, and this step has none. List these under `approvers`."
        report.error("conflicting-fields", message, step["within"].heading)
    limit = min(filter(None, (step.value["wait_seconds"], step["timeout_seconds"].value)), default=None)
    for after in (level["after_seconds"] for level in step["escalate"].items):
        if limit and after.value and after.value >= limit:
            message = f"The request expires after {in_words(limit)}, before this escalation. Raise `wait_seconds`."
            report.warning("no-effect", message, after.node)


def _check_quorum(report: Report, step: Checked) -> None:
    approvers, quorum = {item.data for item in named_in(step)}, step["quorum"].value
    only_people = step["approvers"].items and all(Approver(approver).username for approver in approvers)
    if quorum and only_people and quorum > len(approvers):
        message = f"{quorum} people must approve, and `approvers` names only {len(approvers)}. Name more, or a role."
        report.error("out-of-range", message, step["quorum"].node)


def check_control(report: Report, step: Checked) -> None:
    _check_handler(report, step)
    if step["on_timeout"].value == "continue" and "timeout_seconds" not in step:
        message = "`on_timeout` does nothing here: this wait never times out. Add `timeout_seconds` to the step."
        report.warning("no-effect", message, step["on_timeout"].heading)
    if "for_each" in step:
        _check_list(report, step["for_each"])
        _check_item_is_read(report, step)
        return
    for name in (name for name in ("max_parallel", "max_failed") if name in step):
        message = f"`{name}` does nothing here: the step has no items. Add `for_each`, or remove this."
        report.warning("no-effect", message, step[name].heading)


def _check_handler(report: Report, step: Checked) -> None:
    run_on = step["run_on"]
    if run_on.value not in ("failure", "always"):
        return
    if not step["needs"].items and not step["needs"].unreadable:
        fate = "is skipped" if run_on.value == "failure" else "starts"
        message = f"With no `needs`, this step {fate} as soon as the execution begins. List the steps that it follows."
        report.warning("no-effect", message, run_on.heading)
    if "restart_from" in step:
        message = "A handler cannot send work back, since that would undo a failure. Remove `restart_from` or `run_on`."
        report.error("conflicting-fields", message, step["restart_from"].heading)


def _check_list(report: Report, for_each: Checked) -> None:
    file = for_each["file"]
    if file.value is not None and leaves_drive(file.data):
        message = "The list is a file of the execution's own folder. Give a path under `/flow`, with no `..`."
        report.error("bad-path", message, file.node)
    if isinstance(for_each.value, Template) and for_each.value.is_fixed:
        try:
            read_items(for_each.data)
        except JsonError as error:
            is_name = for_each.data.startswith(("inputs.", "steps.", "vars."))
            why = "To read that value, put `${{ }}` around it." if is_name else error
            message = f"This step will fail, since `for_each` gives no usable JSON list. {why}"
            report.warning("wrong-type", message, for_each.node)


def _check_item_is_read(report: Report, step: Checked) -> None:
    inputs = [field for name in FILLED_FOR_EACH_ITEM for field in step[name].walk()]
    names = (name.path for field in inputs for name in names_read(field.value))
    if not any(field.unreadable for field in inputs) and not any(map(is_item_name, names)):
        message = "Nothing reads `item`, so the step does the same for every item. Pass it `${{ item }}`."
        report.warning("no-effect", message, step["for_each"].heading)
