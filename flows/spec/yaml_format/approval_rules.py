"""The rules between the fields of an approval step."""

from flows.spec.flow_folder import leaves_drive
from flows.spec.plan import APPROVAL_OUTPUTS
from flows.spec.report import Report
from flows.spec.wording import listed, quoted
from flows.spec.yaml_format.checked import Checked
from flows.spec.yaml_format.step_graph import StepGraph


def check_approval(report: Report, step: Checked) -> None:
    if "when" in step and "optional" not in step:
        message = (
            "When this condition skips the approval, the steps that need it are skipped too. "
            "Add `optional: true` to let them run unapproved, or `optional: false` to confirm it."
        )
        report.warning("skippable-approval", message, step["when"].heading)
    _check_quorum(report, step)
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


def _check_quorum(report: Report, step: Checked) -> None:
    approvers, quorum = {item.value for item in step["approvers"].items}, step["quorum"].value
    only_people = approvers and all(approver and approver.startswith("user:") for approver in approvers)
    if quorum and only_people and quorum > len(approvers):
        message = f"{quorum} people must approve, and `approvers` names only {len(approvers)}. Name more, or a role."
        report.error("out-of-range", message, step["quorum"].node)
