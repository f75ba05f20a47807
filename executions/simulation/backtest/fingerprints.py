"""A short digest of an attempt's work. A recorded result holds for a draft only where the two are the same.

Digests are stored, so the text that is hashed for a flow must be the same in every release. It is made only of
built-in values and of `FORMS`. A new term goes into it only for a step that uses the new feature.
"""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import is_dataclass
from typing import Any, assert_never

from executions.engine.changes import AskApproval, AwaitEvent, RunProgram, StartChild, StartItems, Work
from executions.engine.stored_form import Key, StoredForm
from executions.worker.programs.shell_text import is_plain
from flows.language.contract import BoundInput, Contract, DeclaredOutput, Source
from flows.language.expressions.evaluation import as_text, evaluate
from flows.language.expressions.tree import (
    LENGTH,
    Call,
    Comparison,
    Constant,
    Contains,
    Expression,
    Logic,
    Name,
    Not,
    Template,
    names_in,
    walk,
)
from flows.language.plan import (
    AgentStep,
    ApprovalStep,
    FlowStep,
    GateStep,
    Input,
    Named,
    Plan,
    RunStep,
    SleepStep,
    Step,
    WaitEventStep,
    fixed_in,
    kept_with_plan,
)
from flows.language.program import DriveMount, Program
from flows.language.requests import Request

# These get their values only after the engine has opened the attempt.
_FILLED_LATER = ("secrets", "paths", "item")


def _always(*names: str) -> list[Key]:
    return [Key(name, always=True) for name in names]


FORMS: tuple[StoredForm[Any], ...] = (
    StoredForm(Constant, "Constant", *_always("value"), unstored=("is_number",)),
    StoredForm(DriveMount, "DriveMount", *_always("drive", "path", "read_only")),
    StoredForm(Contract, "Contract", *_always("inputs", "outputs", "repair_attempts", "result_required", "outcomes")),
    StoredForm(BoundInput, "BoundInput", *_always("key", "description", "source")),
    StoredForm(DeclaredOutput, "DeclaredOutput", *_always("key", "description", "kind")),
    StoredForm(Source, "Source", *_always("step", "key")),
)
_BY_KIND = {form.kind: form for form in FORMS}


class Fingerprinter:
    """Digests the work of one step. All that is the same in every attempt is worked out once."""

    def __init__(self, step: Step, files_digest: str = "") -> None:
        environment = [step.environment.input or step.environment.names] if step.environment else []
        environment += [("runner", step.runner)] if step.runner else []
        files = _file_terms(step, files_digest)
        self._terms = repr(_stable((step.kind, _terms(step), *_fan_out_terms(step), *environment, *files)))
        self._templates = [[_prepared(part) for part in template.parts] for template in _templates(step)]
        self._named = _lists_of_people(step)
        self._is_shell = isinstance(step, RunStep) and not step.program.request

    def of(self, work: Work) -> str:
        filled: object
        match work:
            case RunProgram():
                filled = self._filled(work.scope), work.feedback
            case AskApproval():
                filled = work.target, work.files, *self._names(work.names)
            case StartChild():
                filled = sorted(work.inputs.items())
            case StartItems():
                # Whether the pass keeps earlier results decides which of the items it runs.
                filled = work.items, work.file, self._filled(work.scope), work.first_pass, work.is_automatic_retry
                filled = (filled, work.feedback) if work.feedback else filled
            case AwaitEvent():
                filled = work.key or None
            case None:
                filled = None
            case _:
                assert_never(work)
        return hashlib.blake2b(f"{self._terms}{filled!a}".encode(), digest_size=12).hexdigest()

    def _names(self, values: Mapping[str, str]) -> Iterator[object]:
        for named in self._named:
            yield sorted(each if isinstance(each, str) else values[each.source] for each in named)

    def _filled(self, scope: Mapping[str, str]) -> list[str]:
        return ["".join([self._text(part, scope) for part in parts]) for parts in self._templates]

    def _text(self, part: str | Expression | list[object], scope: Mapping[str, str]) -> str:
        """No text holds a NUL, so NULs mark what must not be taken for the flow's own."""
        if isinstance(part, str):
            return part
        if isinstance(part, list):
            return f"\0{[_named(each, scope) if isinstance(each, Name) else each for each in part]}\0"
        value = as_text(evaluate(part, scope))
        # To a shell, `a; b` in a value is not what `a; b` in the script is.
        return f"\0{value}\0" if self._is_shell and not is_plain(value) else value


@kept_with_plan
def fingerprinter_of(plan: Plan, step_id: str) -> Fingerprinter:
    return Fingerprinter(plan.by_id[step_id], plan.files_digest)


def _named(name: Name, scope: Mapping[str, str]) -> tuple[str, str | None]:
    return name.path, scope.get(name.path, scope.get(name.path + LENGTH))


def _prepared(part: str | Expression) -> str | Expression | list[object]:
    """An expression that cannot be evaluated yet stands for itself, as the list of its nodes."""
    if isinstance(part, str) or not any(name.path.partition(".")[0] in _FILLED_LATER for name in names_in(part)):
        return part
    return [_node(node) for node in walk(part)]


def _node(node: Expression) -> object:
    match node:
        case Name():
            return node
        case Constant():
            return _stable(node)
        case Comparison():
            return node.operator
        case Logic():
            return node.operator, len(node.operands)
        case Not():
            return "Not"
        case Contains():
            return "Contains"
        case Call():
            return node.function, len(node.arguments), node.keys


class _Spelled:
    """Stands for a dataclass in the hashed text, under the names of its stored form."""

    def __init__(self, item: object) -> None:
        form = _BY_KIND[type(item)]
        values = ", ".join(f"{name}={_stable(value)!r}" for name, value in form.encode(item).items())
        self._text = f"{form.name}({values})"

    def __repr__(self) -> str:
        return self._text


def _stable(value: object) -> object:
    """Return the value with a `repr` that does not depend on the names of classes and fields."""
    if isinstance(value, tuple):
        return tuple(map(_stable, value))
    if isinstance(value, list):
        return list(map(_stable, value))
    return _Spelled(value) if is_dataclass(value) else value


def _terms(step: Step) -> object:
    """What the work depends on, beside its templates. When and how often it runs is the engine's part."""
    match step:
        case RunStep(program=Program(request=Request() as request) as program):
            names = [sorted(fields) for fields in (request.query, request.headers, request.form)]
            parts = [bool(each) for each in (request.json, request.body, request.save_to)]
            return request.method, names, parts, sorted(request.expect), program.network
        case RunStep(program=program):
            shape = len(program.command), bool(program.script), sorted(program.env), *["in"] * bool(program.working_dir)
            limits = program.cpu_cores, program.memory_bytes, program.network
            return program.image, shape, program.mounts, limits, step.contract
        case AgentStep():
            return step.agent, step.version, step.contract
        case ApprovalStep():
            return (
                sorted(fixed_in(step.approvers)),
                step.quorum,
                step.self_approval,
                [(each.name, each.required, each.default, each.choices, *_type_terms(each)) for each in step.fields],
                *sorted(step.within),
                *(level.after_seconds for level in step.escalate),
            )
        case FlowStep():
            return step.flow, step.version, sorted(step.inputs), step.for_each and step.for_each.max_parallel
        case WaitEventStep():
            return step.name
        case GateStep() | SleepStep():
            return None
        case _:
            assert_never(step)


def _lists_of_people(step: Step) -> list[tuple[Named, ...]]:
    if not (isinstance(step, ApprovalStep) and (step.computed or step.exclude or step.escalate)):
        return []
    return [step.approvers, step.exclude, *(level.to for level in step.escalate)]


def _type_terms(field: Input) -> tuple[str | None, ...]:
    terms = field.type, field.min, field.max, field.pattern
    return () if terms == ("text", None, None, None) else terms


def _fan_out_terms(step: Step) -> tuple[int, ...]:
    """How a pass ends depends on when it stops starting items."""
    for_each = step.for_each
    return (for_each.max_failed, for_each.max_parallel) if for_each and for_each.max_failed is not None else ()


def _file_terms(step: Step, files_digest: str) -> Iterator[object]:
    """No one can tell which of its flow's files a program reads, so all of them count."""
    if isinstance(step, RunStep) and (python := step.program.python):
        yield python.path, python.text, python.requirements, python.versions
    if isinstance(step, FlowStep) and step.files:
        yield sorted(step.files), files_digest
    if isinstance(step, RunStep | AgentStep) and files_digest:
        yield files_digest


def _templates(step: Step) -> Iterator[Template]:
    match step:
        case RunStep(program=Program(request=Request() as request)):
            yield from filter(None, (request.url, request.json, request.body, request.save_to))
            yield from (each[name] for each in (request.query, request.headers, request.form) for name in sorted(each))
        case RunStep(program=program):
            yield from (*program.command, *program.args, *(program.env[name] for name in sorted(program.env)))
            yield from filter(None, (program.script, program.working_dir))
        case AgentStep():
            yield step.prompt
        case FlowStep():
            yield from (step.inputs[name] for name in sorted(step.inputs))
        case ApprovalStep() | GateStep() | WaitEventStep() | SleepStep():
            pass
        case _:
            assert_never(step)
