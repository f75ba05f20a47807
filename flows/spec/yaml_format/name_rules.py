"""Which names an expression may read, given where it stands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from flows.spec.expressions.mistakes import as_literal
from flows.spec.expressions.parser import KEYWORDS
from flows.spec.expressions.tree import Condition, Name, Template, names_in
from flows.spec.report import Code, Report, Severity
from flows.spec.suggestions import nearest
from flows.spec.wording import did_you_mean, listed, quoted
from flows.spec.yaml_format.checked import Checked
from flows.spec.yaml_format.inside_text import locate, replacing
from flows.spec.yaml_format.step_graph import StepGraph

_FORMS = "`inputs.<name>`, `steps.<id>.outputs.<key>`, `steps.<id>.state` or `execution.name`"
_OUTPUT_KEY = re.compile(r"[a-z0-9_]+")
_UNSUPPORTED = re.compile(r"secrets\..*|steps\.[^.]+\.reason|execution\.(?:url|started_by|failure)")
# The kinds of step whose outputs are known beforehand.
_FIXED_OUTPUTS = {"approval": ("decided_by", "comment"), "sleep": ()}


class _Problem(NamedTuple):
    code: Code
    message: str
    # The whole name as it should be.
    mended: str | None = None
    severity: Severity = "error"


@dataclass(frozen=True, slots=True)
class FlowScope:
    # None if the declarations could not all be read.
    inputs: tuple[str, ...] | None
    graph: StepGraph
    # The step that holds the expression. The flow's outputs have none, and may read every step.
    step: Checked | None = None
    may_read_itself: bool = False


def check_names(report: Report, within: Checked, scope: FlowScope | None) -> None:
    """Check every expression at or below a value. An agent's have no scope."""
    for field in within.walk():
        for name in _names_of(field.value):
            if problem := _problem_with(name.path, scope):
                stretch = name.start, name.end
                fix = replacing(report, field.scalar, *stretch, problem.mended) if problem.mended else None
                place = locate(report.source, field.scalar, *stretch)
                report.add(problem.severity, problem.code, problem.message, place, fix)


def _names_of(value: object) -> Iterator[Name]:
    if isinstance(value, Template):
        yield from value.names()
    elif isinstance(value, Condition):
        yield from names_in(value.expression)


def _problem_with(path: str, scope: FlowScope | None) -> _Problem | None:
    if _UNSUPPORTED.fullmatch(path):
        return _Problem("unsupported", f"This version of Sayso does not support {quoted(path)}. Remove it.")
    if scope is None:
        return _Problem("unknown-name", f"An agent cannot read {quoted(path)}. Pass it in the step's `input`.")
    match path.split("."):
        case ["execution", "name"]:
            return None
        case ["inputs", name]:
            return _input_problem(name, scope)
        case ["steps", step_id, "state"]:
            return _step_problem(step_id, "state", scope)
        case ["steps", step_id, "outputs", key]:
            return _step_problem(step_id, f"outputs.{key}", scope) or _output_problem(step_id, key, scope)
        case [word]:
            return _bare_word_problem(word, scope)
    guess = _well_formed(path)
    return _Problem("unknown-name", f"{quoted(path)} names nothing. {did_you_mean(guess, f'Use {_FORMS}.')}", guess)


def _input_problem(name: str, scope: FlowScope) -> _Problem | None:
    if scope.inputs is None or name in scope.inputs:
        return None
    guess = nearest(name, scope.inputs)
    others = f", or read {listed(scope.inputs)}" if scope.inputs else ""
    advice = did_you_mean(guess, f"Declare it under `inputs`{others}.")
    return _Problem("unknown-name", f"The flow has no input {quoted(name)}. {advice}", guess and f"inputs.{guess}")


def _step_problem(step_id: str, rest: str, scope: FlowScope) -> _Problem | None:
    graph, own_id = scope.graph, scope.step["id"].value if scope.step else None
    if not graph.knows_every_id:
        return None
    if step_id not in graph.by_id:
        message, guess = graph.explain_unknown(step_id, None if scope.may_read_itself else own_id)
        return _Problem("unknown-step", message, guess and f"steps.{guess}.{rest}")
    if step_id == own_id:
        message = f"{quoted(step_id)} has not run when this is read. Only `repeat.until` may name its own step."
        return None if scope.may_read_itself else _Problem("not-a-dependency", message)
    if scope.step is None or graph.may_depend(scope.step, on=step_id):
        return None
    message = (
        f"{quoted(str(own_id))} reads {quoted(step_id)} but does not wait for it. Add {quoted(step_id)} to its `needs`."
    )
    return _Problem("not-a-dependency", message)


def _output_problem(step_id: str, key: str, scope: FlowScope) -> _Problem | None:
    prefix = f"steps.{step_id}.outputs."
    if not _OUTPUT_KEY.fullmatch(key):
        tidied = key.lower().replace("-", "_")
        message = f"No output can be called {quoted(key)}. Keys hold lowercase letters, digits and `_`."
        return _Problem("unknown-name", message, prefix + tidied if _OUTPUT_KEY.fullmatch(tidied) else None)
    kind = scope.graph.by_id[step_id]["kind"].value if step_id in scope.graph.by_id else ""
    keys = _FIXED_OUTPUTS.get(kind)
    if keys is None or key in keys:
        return None
    guess = nearest(key, keys)
    advice = did_you_mean(guess, f"Read {listed(keys)}." if keys else "Read its `state`, or another step.")
    message = f"The {kind} step {quoted(step_id)} never has an output {quoted(key)}, so this is always null. {advice}"
    return _Problem("always-null", message, guess and prefix + guess, "warning")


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
    match nearest(root, ("inputs", "steps", "needs", "execution")), rest:
        case "inputs", [name]:
            return f"inputs.{name}"
        case "execution", [word] if nearest(word, ["name"]):
            return "execution.name"
        case "steps" | "needs", [step_id, word] if nearest(word, ("state", "status", "result")):
            return f"steps.{step_id}.state"
        case "steps" | "needs", [step_id, word, key] if nearest(word, ["outputs"]):
            return f"steps.{step_id}.outputs.{key}"
    return None
