"""The rules of a flow's triggers."""

from collections.abc import Iterator

from flows.language.documents import GraphTrigger, Reference
from flows.language.expressions.tree import Template
from flows.language.names import SECRET_NAME
from flows.language.program import SECRETS
from flows.language.report import Report
from flows.language.suggestions import nearest
from flows.language.triggers import HIDDEN_HEADERS, SCHEME_HEADERS, Schedule
from flows.language.wording import did_you_mean, quoted
from flows.language.yaml_format.checked import Checked
from flows.language.yaml_format.doubts import doubt_cron
from flows.language.yaml_format.input_rules import check_given
from flows.language.yaml_format.inside_text import locate
from flows.language.yaml_format.language import MAX_TRIGGERS
from flows.language.yaml_format.name_rules import names_read

# The fields that each kind has no use for, by the field that makes it that kind.
_FOREIGN_FIELDS = {"cron": ("secret", "when", "verify", "event", "key"), "webhook": ("timezone",)}


def check_triggers(report: Report, spec: Checked) -> Iterator[GraphTrigger]:
    """Report the triggers' problems, and return the triggers that can be drawn."""
    for trigger in spec["triggers"].items[:MAX_TRIGGERS]:
        if trigger.unreadable or not _is_of_one_kind(report, trigger):
            continue
        if "webhook" in trigger and ("event" in trigger or "key" in trigger):
            _check_event(report, trigger)
        else:
            _check_inputs(report, trigger, spec["inputs"])
        _check_names(report, trigger)
        yield _schedule(report, trigger) if "cron" in trigger else _webhook(report, trigger)


def webhook_secrets(report: Report, spec: Checked) -> Iterator[Reference]:
    for secret in (trigger["secret"] for trigger in spec["triggers"].items):
        if secret.value and SECRET_NAME.fullmatch(secret.value):
            yield Reference(kind="Webhook-secret", name=secret.value, version=None, span=report.span(secret.node))


def _is_of_one_kind(report: Report, trigger: Checked) -> bool:
    match [kind for kind in _FOREIGN_FIELDS if kind in trigger]:
        case []:
            report.error("missing-field", "A trigger needs `cron` for a schedule, or a `webhook` name.", trigger.node)
        case [kind]:
            for name in (name for name in _FOREIGN_FIELDS[kind] if name in trigger):
                message = f"A trigger with `{kind}` takes no `{name}`. Remove it."
                report.error("conflicting-fields", message, trigger[name].heading)
            return True
        case _:
            message = "A trigger has `cron` or `webhook`, not both. Make two triggers of it."
            report.error("conflicting-fields", message, trigger["webhook"].heading)
    return False


def _schedule(report: Report, trigger: Checked) -> GraphTrigger:
    # Imported here, so that a flow with no schedule is read without the calendar and the zones.
    from flows.language import cron

    line, zone = trigger["cron"].value, trigger["timezone"].value
    if problem := line is not None and cron.line_problem(line):
        report.error("bad-cron", problem, trigger["cron"].node)
    elif line is not None:
        doubt_cron(report, trigger["cron"])
    if zone is not None and (zone_problem := cron.zone_problem(zone)):
        place, guess = trigger["timezone"].node, cron.nearest_zone(zone)
        written = f'"{guess}"' if trigger["timezone"].scalar.style else str(guess)
        fix = report.fix(f"Change to `{guess}`", place, written) if guess else None
        report.error("bad-timezone", zone_problem, place, fix)
    schedule = Schedule(cron=line or "", timezone=zone or "UTC")
    summary = "" if problem or line is None else f"{cron.in_words(line)}, {schedule.timezone}"
    return GraphTrigger(kind="schedule", name=schedule.name, summary=summary, span=report.span(trigger.node))


def _webhook(report: Report, trigger: Checked) -> GraphTrigger:
    if "secret" not in trigger:
        message = "A webhook needs a `secret`, or anyone could start the flow. Name one of the workspace's secrets."
        report.missing("secret", message, trigger["webhook"].heading)
    name, summary = trigger["webhook"].value or "", trigger["when"].data or ""
    if event := trigger["event"].value:
        summary = f"Sends {event}" + (f" if {summary}" if summary else "")
    return GraphTrigger(kind="webhook", name=name, summary=summary, span=report.span(trigger.node))


def _check_event(report: Report, trigger: Checked) -> None:
    if "key" not in trigger:
        message = "An event finds its step by a `key`. Add one, such as `${{ body.order_id }}`."
        report.missing("key", message, trigger["event"].heading)
    elif "event" not in trigger:
        message = "A `key` belongs to an event. Name that in `event`, or for one start a key use `spec.unique_key`."
        report.missing("event", message, trigger["key"].heading)
    elif trigger["inputs"].fields:
        message = "A webhook with `event` starts nothing, and sends the whole body. Remove its `inputs`."
        report.error("conflicting-fields", message, trigger["inputs"].heading)


def _check_inputs(report: Report, trigger: Checked, inputs: Checked) -> None:
    declared, given = {each["name"].value: each for each in inputs.items}, trigger["inputs"]
    if inputs.unreadable or given.unreadable or None in declared:
        return
    for name, value in given.fields.items():
        if name in declared:
            if isinstance(value.value, Template) and value.value.is_fixed:
                check_given(report, "The value", value, declared[name])
        else:
            advice = did_you_mean(nearest(name, declared), "Declare it under the flow's `inputs`.")
            report.error("unknown-name", f"The flow has no input {quoted(name)}. {advice}", value.heading)
    for name, each in declared.items():
        if each["required"].value and "default" not in each and name not in given:
            message = f"The flow requires the input {quoted(name)}. Give it under this trigger's `inputs`."
            report.missing("inputs", message, trigger["cron" if "cron" in trigger else "webhook"].heading)


def _check_names(report: Report, trigger: Checked) -> None:
    is_webhook, hidden = "webhook" in trigger, SCHEME_HEADERS.get(trigger["verify"].value, ())
    for field in (trigger if is_webhook else trigger["inputs"]).walk():
        for name in names_read(field.value):
            # `check_secrets` checks secrets.
            if not name.path.startswith(SECRETS) and (problem := _name_problem(name.path, is_webhook, hidden)):
                report.error("unknown-name", problem, locate(report.source, field.scalar, name.start, name.end))


def _name_problem(path: str, is_webhook: bool, hidden: tuple[str, ...]) -> str | None:
    if not is_webhook:
        return f"A schedule has nothing to read {quoted(path)} from. Give the input a fixed value."
    match path.split("."):
        case ["headers", name] if name.lower() in HIDDEN_HEADERS or name.lower().replace("_", "-") in hidden:
            return f"The header {quoted(name)} holds a caller's credentials, so no flow can read it. Remove it."
        case ["headers", name] if name:
            return None
        case ["body", *keys] if all(keys):
            return None
    return f"A webhook cannot read {quoted(path)}. Use `body.<path>` or `headers.<name>`, or put text in quotes."
