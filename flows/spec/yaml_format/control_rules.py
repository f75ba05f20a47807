"""The rules of handlers, `on_timeout`, `for_each` and `concurrency`."""

from flows.spec.expressions.tree import Template
from flows.spec.flow_folder import leaves_drive
from flows.spec.item_lists import is_item_name, read_items
from flows.spec.json_values import JsonError
from flows.spec.report import Report
from flows.spec.yaml_format.checked import Checked
from flows.spec.yaml_format.name_rules import names_read


def check_control(report: Report, step: Checked) -> None:
    _check_handler(report, step)
    if step["on_timeout"].value == "continue" and "timeout_seconds" not in step:
        message = "`on_timeout` does nothing here: this wait never times out. Add `timeout_seconds` to the step."
        report.warning("no-effect", message, step["on_timeout"].heading)
    if "for_each" in step:
        _check_list(report, step["for_each"])
        _check_item_is_read(report, step)
    elif "max_parallel" in step:
        message = "`max_parallel` does nothing here: the step runs one child. Add `for_each`, or remove this."
        report.warning("no-effect", message, step["max_parallel"].heading)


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
            message = f"This step will fail, since `for_each` gives no usable JSON list. {error}"
            report.warning("wrong-type", message, for_each.node)


def _check_item_is_read(report: Report, step: Checked) -> None:
    inputs = list(step["inputs"].walk())
    names = (name.path for field in inputs for name in names_read(field.value))
    if not any(field.unreadable for field in inputs) and not any(map(is_item_name, names)):
        message = "No input reads `item`, so every child gets the same. Pass `${{ item }}` under `inputs`."
        report.warning("no-effect", message, step["for_each"].heading)
