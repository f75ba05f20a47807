"""The rules of a step's `environment` and `runner`, and the places where a flow names those or a variable."""

from collections.abc import Iterator

from flows.language.documents import Reference
from flows.language.environments import VARS, Environment
from flows.language.expressions.tree import Name, Template
from flows.language.names import RESOURCE_NAME, RESOURCE_RULE, SECRET_NAME
from flows.language.report import Report
from flows.language.wording import quoted
from flows.language.yaml_format.checked import Checked
from flows.language.yaml_format.inside_text import locate
from flows.language.yaml_format.name_rules import names_read

_FORMS = "Write an environment's name, or `${{ inputs.<name> }}` with an input that has `choices`."


def check_environments(report: Report, spec: Checked) -> dict[str, Environment]:
    """Report what is wrong with each step's `environment`, and return the others by step id."""
    declared = {each["name"].value: each for each in spec["inputs"].items}
    found = {step["id"].value: _environment(report, step["environment"], declared) for step in spec["steps"].items}
    return {step_id: environment for step_id, environment in found.items() if environment}


def _environment(report: Report, stated: Checked, declared: dict[str, Checked]) -> Environment | None:
    match stated.value:
        case Template(source, _) if stated.value.is_fixed:
            return _named(report, stated, Environment((source,)))
        case Template(_, (Name(path),)) if path.startswith("inputs.") and path.count(".") == 1:
            # An unknown input has its own message.
            chooser = declared.get(path.removeprefix("inputs."))
            return _chosen_by(report, stated, chooser) if chooser else None
        case Template():
            report.error("bad-name", f"Sayso must know every environment that a step can have. {_FORMS}", stated.node)
    return None


def _chosen_by(report: Report, stated: Checked, chooser: Checked) -> Environment | None:
    name, choices = chooser["name"].value, chooser["choices"].value
    if chooser["choices"].unreadable or None in (choices or ()):
        return None
    if not choices:
        advice = "List the environments that it may name in its `choices`."
    elif not (chooser["required"].value or "default" in chooser):
        advice = "It could be left empty, so give it a `default` or `required: true`."
    elif chooser["type"].value not in (None, "text"):
        advice = "Its `type` must be `text`."
    else:
        return _named(report, stated, Environment(tuple(dict.fromkeys(choices)), name))
    report.error("bad-choice", f"The input {quoted(name)} cannot choose an environment. {advice}", stated.node)
    return None


def _named(report: Report, stated: Checked, environment: Environment) -> Environment | None:
    for name in environment.names:
        if not RESOURCE_NAME.fullmatch(name):
            report.error("bad-name", f"An environment cannot be called {quoted(name)}. {RESOURCE_RULE}", stated.node)
            return None
    return environment


def check_runners(report: Report, spec: Checked) -> Iterator[Reference]:
    for step in (step for step in spec["steps"].items if step["runner"].value):
        if (mounts := step["template"]["datavolume_refs"]).items:
            message = "Drives are on the server, so a step on a runner can mount none. Pass the files through /flow."
            report.error("conflicting-fields", message, mounts.node)
        yield Reference(kind="Runner", name=step["runner"].value, version=None, span=report.span(step["runner"].node))


def value_references(report: Report, spec: Checked, environments: dict[str, Environment]) -> Iterator[Reference]:
    """The environments and the variables that the flow names."""
    if not environments and VARS not in str(spec.data):
        return
    for field in ("outputs", "concurrency", "unique_key"):
        yield from _variables(report, spec[field], ())
    for step in spec["steps"].items:
        names = environment.names if (environment := environments.get(step["id"].value)) else ()
        for name in names:
            yield Reference(kind="Environment", name=name, version=None, span=report.span(step["environment"].node))
        yield from _variables(report, step, names)


def _variables(report: Report, part: Checked, environments: tuple[str, ...]) -> Iterator[Reference]:
    for field in (each for each in part.walk() if isinstance(each.data, str) and VARS in each.data):
        for read in names_read(field.value):
            if read.path.startswith(VARS) and SECRET_NAME.fullmatch(name := read.path.removeprefix(VARS)):
                span = report.span(locate(report.source, field.scalar, read.start, read.end))
                yield Reference(kind="Variable", name=name, version=None, span=span, environments=environments)
