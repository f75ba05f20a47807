"""Which names an expression may read, given where it stands."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from flows.language.documents import Reference
from flows.language.environments import Environment
from flows.language.expressions.parser import KEYWORDS
from flows.language.expressions.tree import (
    Comparison,
    Condition,
    Constant,
    Expression,
    Name,
    Template,
    as_literal,
    as_written,
    walk,
)
from flows.language.names import SECRET_NAME, SECRET_RULE, VARS_RULE
from flows.language.program import SECRETS
from flows.language.report import Code, Place, Report, Severity
from flows.language.suggestions import nearest
from flows.language.wording import did_you_mean, listed, quoted
from flows.language.yaml_format.checked import Checked
from flows.language.yaml_format.http_rules import SENT_FIELDS
from flows.language.yaml_format.inside_text import locate, replacing
from flows.language.yaml_format.nodes import Scalar
from flows.language.yaml_format.step_graph import StepGraph

_FROM_GITHUB = "Let a webhook's `inputs` take the value from its `body`, and read that input."
_FORMS = "`inputs.<name>`, `steps.<id>.outputs.<key>`, `steps.<id>.json.<path>`, `steps.<id>.state` or `execution.name`"
_OUTPUT_KEY = re.compile(r"[a-z0-9_]+")
_STATE_NAME = re.compile(r"steps\.[^.]+\.state")
_STATES = ("Pending", "Running", "Waiting", "Succeeded", "Failed", "Skipped", "Cancelled")
_ONCE_BEGUN = re.compile(r"steps\..*|execution\.(?:name|url|failure|started_at|scheduled_at)")
# What follows `execution.`, and what it holds.
EXECUTION_NAMES = {
    "name": "The name of this execution.",
    "url": "The address of this execution's page.",
    "started_by": "The username of whoever started it.",
    "started_at": "When it began, in UTC, such as `2026-01-31T09:00:02Z`.",
    "scheduled_at": "The time for which a schedule started it, in UTC. Otherwise `null`.",
    "failure": "The first step that failed and why, or that the execution timed out. Otherwise `null`.",
}


class _Problem(NamedTuple):
    code: Code
    message: str
    # The whole name as it should be.
    mended: str | None = None
    severity: Severity = "error"


@dataclass(slots=True)
class FlowScope:
    # The stated type of each input. None if the declared inputs could not all be read.
    inputs: Mapping[str, str | None] | None
    graph: StepGraph
    # The steps that may be named here, and the one that holds the expression, if any.
    readable: Collection[str]
    step_id: str | None = None
    has_item: bool = False
    # False for the key of `concurrency`, which is read while the execution is still queued.
    has_begun: bool = True


def check_names(report: Report, within: Checked, scope: FlowScope | None) -> None:
    """Check every expression at or below a value. An agent's expressions have no scope."""
    for field in within.walk():
        for part in _parts_of(field.value):
            match part:
                case Name() if problem := _problem_with(part.path, scope):
                    _report(report, field.scalar, part, problem)
                case Comparison("==" | "!=", Name() as name, Constant(str(text))) if _is_no_state(name.path, text):
                    _report(report, field.scalar, name, _state_problem(text))


def names_read(value: object) -> Iterator[Name]:
    return (part for part in _parts_of(value) if isinstance(part, Name))


def _parts_of(value: object) -> Iterable[Expression]:
    if isinstance(value, Template):
        return [each for part in value.parts if not isinstance(part, str) for each in walk(part)]
    return walk(value.expression) if isinstance(value, Condition) else ()


def _report(report: Report, scalar: Scalar, name: Name, problem: _Problem) -> None:
    fix = replacing(report, scalar, name.start, name.end, problem.mended) if problem.mended else None
    report.add(
        problem.severity, problem.code, problem.message, locate(report.source, scalar, name.start, name.end), fix
    )


def _is_no_state(path: str, compared_with: str) -> bool:
    return bool(_STATE_NAME.fullmatch(path)) and compared_with not in _STATES


def _state_problem(compared_with: str) -> _Problem:
    advice = did_you_mean(nearest(compared_with, _STATES), f"The states are {listed(_STATES, 'and')}.")
    return _Problem("unknown-state", f"A step's state is never {quoted(compared_with)}. {advice}", severity="warning")


def _problem_with(path: str, scope: FlowScope | None) -> _Problem | None:
    if path.startswith(SECRETS):
        # `check_secrets` checks these.
        return None
    if scope is None:
        return _Problem("unknown-name", f"An agent cannot read {quoted(path)}. Pass it in the step's `input`.")
    if not scope.has_begun and _ONCE_BEGUN.fullmatch(path):
        message = f"A key groups executions before they begin, so it cannot read {quoted(path)}. Read an input."
        return _Problem("unknown-name", message)
    return _problem_in_flow(path, scope)


def _problem_in_flow(path: str, scope: FlowScope) -> _Problem | None:
    match path.split("."):
        case ["item", *keys] if scope.has_item and all(keys):
            return None
        case ["item", *keys] if not scope.has_item and (keys or "item" not in (scope.inputs or ())):
            return _Problem(
                "unknown-name", "Only a step with `for_each` can read `item`, in what it runs or passes on."
            )
        case ["execution", word] if word in EXECUTION_NAMES:
            return None
        case ["inputs", name, *keys] if not keys or (all(keys) and (scope.inputs or {}).get(name) == "json"):
            return _input_problem(name, scope)
        case ["vars", name]:
            return None if SECRET_NAME.fullmatch(name) else _Problem("bad-name", VARS_RULE)
        case ["steps", step_id, "state" | "reason" as word]:
            return _step_problem(step_id, word, scope)
        case ["steps", step_id, "outputs", key]:
            return _step_problem(step_id, f"outputs.{key}", scope) or _output_problem(step_id, key, scope)
        case ["steps", step_id, "json", *keys] if all(keys):
            return _step_problem(step_id, ".".join(["json", *keys]), scope) or _json_problem(step_id, scope)
        case [word]:
            return _bare_word_problem(word, scope)
    guess, path = _well_formed(path), as_written(path) if all(path.split(".")) else path
    advice = _FROM_GITHUB if path.startswith("github.") else f"Use {_FORMS}."
    return _Problem("unknown-name", f"{quoted(path)} names nothing. {did_you_mean(guess, advice)}", guess)


def _input_problem(name: str, scope: FlowScope) -> _Problem | None:
    if scope.inputs is None or name in scope.inputs:
        return None
    guess = nearest(name, scope.inputs)
    others = f", or read {listed(scope.inputs)}" if scope.inputs else ""
    advice = did_you_mean(guess, f"Declare it under `inputs`{others}.")
    return _Problem("unknown-name", f"The flow has no input {quoted(name)}. {advice}", guess and f"inputs.{guess}")


def _step_problem(step_id: str, rest: str, scope: FlowScope) -> _Problem | None:
    if step_id in scope.readable or not scope.graph.knows_every_id:
        return None
    if step_id not in scope.graph.by_id:
        message, guess = scope.graph.explain_unknown(
            step_id, None if scope.step_id in scope.readable else scope.step_id
        )
        return _Problem("unknown-step", message, guess and f"steps.{guess}.{rest}")
    other = quoted(step_id)
    if step_id == scope.step_id:
        message = f"{other} has not run when this is read. Only `repeat.until` may name its own step."
    else:
        message = f"{quoted(str(scope.step_id))} reads {other} but does not wait for it. Add {other} to its `needs`."
    return _Problem("not-a-dependency", message)


def _output_problem(step_id: str, key: str, scope: FlowScope) -> _Problem | None:
    prefix = f"steps.{step_id}.outputs."
    if not _OUTPUT_KEY.fullmatch(key):
        tidied = key.lower().replace("-", "_")
        message = f"No output can be called {quoted(key)}. Keys hold lowercase letters, digits and `_`."
        return _Problem("unknown-name", message, prefix + tidied if _OUTPUT_KEY.fullmatch(tidied) else None)
    keys = scope.graph.known_outputs.get(step_id)
    if keys is None or key in keys:
        return None
    kind, guess = scope.graph.by_id[step_id]["kind"].value, nearest(key, keys)
    advice = did_you_mean(guess, f"Read {listed(keys)}." if keys else "Read its `state`, or another step.")
    if kind == "http" and not guess and "status" in keys:
        advice = f"Read `status`, or the response's body as `steps.{step_id}.json`."
    message = f"The {kind} step {quoted(step_id)} never has an output {quoted(key)}, so this is always null. {advice}"
    return _Problem("always-null", message, guess and prefix + guess, "warning")


def _json_problem(step_id: str, scope: FlowScope) -> _Problem | None:
    step = scope.graph.by_id.get(step_id)
    if step is None or gives_json(step["kind"].value, fans_out="for_each" in step):
        return None
    message = f"The {step['kind'].value} step {quoted(step_id)} gives no JSON, so this is always null."
    return _Problem("always-null", message, severity="warning")


def gives_json(kind: str | None, *, fans_out: bool) -> bool:
    return fans_out or kind not in ("approval", "sleep", "flow")


def _bare_word_problem(word: str, scope: FlowScope) -> _Problem:
    if word.lower() in KEYWORDS:
        guess = word.lower()
    elif word in (scope.inputs or ()):
        guess = f"inputs.{word}"
    else:
        message = f"{quoted(word)} names nothing. If it is text, put it in quotes; otherwise use {_FORMS}."
        return _Problem("unknown-name", message, as_literal(word))
    return _Problem("unknown-name", f"{quoted(word)} names nothing. Did you mean {quoted(guess)}?", guess)


def _well_formed(path: str) -> str | None:
    """The name with its fixed words put right, if they are nearly so."""
    root, *rest = path.split(".")
    match nearest(root, ("inputs", "steps", "needs", "execution", "vars", "variables")), rest:
        case "vars" | "variables", [name]:
            return f"vars.{name}"
        case "inputs", [name]:
            return f"inputs.{name}"
        case "execution", [word] if meant := nearest(word, EXECUTION_NAMES):
            return f"execution.{meant}"
        case "steps" | "needs", [step_id, word] if nearest(word, ("reason", "error")):
            return f"steps.{step_id}.reason"
        case "steps" | "needs", [step_id, word] if nearest(word, ("state", "status", "result")):
            return f"steps.{step_id}.state"
        case "steps" | "needs", [step_id, word, key] if nearest(word, ["outputs"]):
            return f"steps.{step_id}.outputs.{key}"
    return None


def check_secrets(report: Report, spec: Checked, environments: Mapping[str, Environment]) -> Iterator[Reference]:
    """Report secrets outside `env` and requests, where they could reach a stored command. Return the others."""
    readers = [each for each in spec.walk() if isinstance(each.data, str) and SECRETS in each.data]
    if not readers:
        return
    programs = (spec, *(step["template"] for step in spec["steps"].items))
    allowed = {id(value) for program in programs for value in program["env"].fields.values()}
    allowed |= {id(part) for step in spec["steps"].items for name in SENT_FIELDS for part in step[name].walk()}
    placed = (step for step in spec["steps"].items if step["id"].value in environments)
    read_in = {id(field): environments[step["id"].value].names for step in placed for field in step.walk()}
    for field in readers:
        for name in names_read(field.value):
            if name.path.startswith(SECRETS):
                place = locate(report.source, field.scalar, name.start, name.end)
                uses = _check_use(report, name.path.removeprefix(SECRETS), place, id(field) in allowed)
                yield from (replace(use, environments=read_in.get(id(field), ())) for use in uses)


def _check_use(report: Report, name: str, place: Place, is_in_env: bool) -> Iterator[Reference]:
    if not SECRET_NAME.fullmatch(name):
        report.error("bad-name", SECRET_RULE, place)
    elif not is_in_env:
        message = (
            f"A secret can be read only in `env`. Set `{name}: ${{{{ secrets.{name} }}}}` there, and use `${name}`."
        )
        report.error("misplaced-secret", message, place)
    else:
        yield Reference(kind="Secret", name=name, version=None, span=report.span(place))
