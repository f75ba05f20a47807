"""A step's work as people are shown it before it runs: every known value filled in, and never a secret."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, assert_never

from flows.language.environments import VARS, within
from flows.language.expressions.evaluation import as_text, evaluate
from flows.language.expressions.tree import Expression, Template, as_written, names_in
from flows.language.plan import (
    AgentStep,
    ApprovalStep,
    FlowStep,
    GateStep,
    RunStep,
    SleepStep,
    Step,
    WaitEventStep,
)
from flows.language.program import SECRETS, Program
from flows.language.requests import Request
from flows.language.wording import in_words

_LONGEST_VALUE = 2000
# What each piece adds to the JSON. A long list of short items is mostly this.
_CHARACTERS_AROUND_A_PIECE = 80


@dataclass(frozen=True)
class Piece:
    """The flow's own `text`, a known `value`, the names that a `secret` or an `unknown` value reads, or a `cut`."""

    kind: Literal["text", "value", "secret", "unknown", "cut"]
    text: str


_CUT = Piece("cut", "too long to show")


@dataclass(frozen=True)
class Detail:
    label: str
    # A command has one list of pieces for each of its words. Anything else has one.
    words: list[list[Piece]]


@dataclass
class Room:
    """How much more may be filled in. A small flow can repeat a long value often enough to use up any memory."""

    characters: int

    @property
    def is_full(self) -> bool:
        return self.characters <= 0

    def take(self, pieces: Iterable[Piece]) -> list[Piece]:
        taken: list[Piece] = []
        for piece in pieces:
            if self.is_full:
                return [*taken, _CUT]
            taken.append(piece)
            self.characters -= len(piece.text) + _CHARACTERS_AROUND_A_PIECE
        return taken

    def fact(self, label: str, text: str) -> Detail:
        return Detail(label, [self.take([Piece("text", text)])])


@dataclass(frozen=True, kw_only=True)
class Known:
    values: Mapping[str, str]
    room: Room
    # The steps that have ended. An output that one of them did not write is known to be null.
    ended: Collection[str] = frozenset()
    # The execution's variables, by their qualified names.
    variables: Mapping[str, str] = field(default_factory=dict)

    def environment_of(self, step: Step) -> str | None:
        """The name of the step's environment: empty if it has none, and None while that is not known."""
        if not step.environment:
            return ""
        chooser = step.environment.input
        return self.values.get(f"inputs.{chooser}") if chooser else step.environment.names[0]

    def seen_by(self, step: Step) -> Self:
        """The same, with the variables as this step reads them."""
        environment = self.environment_of(step)
        names = {} if environment is None else within(environment, self.variables)
        values = {VARS + own: self.variables[name] for own, name in names.items()}
        return replace(self, values={**self.values, **values}) if values else self

    def knows(self, expression: Expression) -> bool:
        return all(self._knows_name(name.path) for name in names_in(expression))

    def _knows_name(self, path: str) -> bool:
        return path.split(".")[1] in self.ended if path.startswith("steps.") else path in self.values

    def fill(self, template: Template) -> list[Piece]:
        parts = filter(None, template.parts)
        return self.room.take(Piece("text", part) if isinstance(part, str) else self._piece(part) for part in parts)

    def _piece(self, expression: Expression) -> Piece:
        if self.knows(expression):
            return Piece("value", shortened(as_text(evaluate(expression, self.values))))
        paths = dict.fromkeys(as_written(name.path) for name in names_in(expression) if not self._knows_name(name.path))
        return Piece("secret" if any(path.startswith(SECRETS) for path in paths) else "unknown", ", ".join(paths))


def step_details(step: Step, known: Known) -> Iterator[Detail]:
    """Describe a step by what the flow itself says. What an agent or a child flow is depends on its version."""
    yield from _control_details(step, known)
    yield from _work_details(step, known)


def _control_details(step: Step, known: Known) -> Iterator[Detail]:
    if for_each := step.for_each:
        yield Detail("For each item in" if for_each.is_file else "For each of", [known.fill(for_each.source)])
        yield known.room.fact("At a time", str(for_each.max_parallel))
        if for_each.max_failed is not None:
            yield known.room.fact("Items that may fail", f"{for_each.max_failed:,}")
    if step.allow_failure:
        yield known.room.fact("If it fails", "The execution goes on")


def _work_details(step: Step, known: Known) -> Iterator[Detail]:
    match step:
        case RunStep():
            yield from program_details(step.program, known)
        case AgentStep():
            yield Detail("Prompt", [known.fill(step.prompt)])
        case FlowStep():
            yield from (Detail(f"Input {name}", [known.fill(value)]) for name, value in step.inputs.items())
            if step.files:
                yield known.room.fact("Hands over", ", ".join(step.files))
        case ApprovalStep():
            yield Detail("Asks", [known.fill(step.target)])
            yield from _routing_details(step, known)
        case WaitEventStep():
            yield known.room.fact("Event", step.name)
            yield from [Detail("Key", [known.fill(step.key)])] if step.key else []
        case SleepStep():
            yield known.room.fact("Pause", in_words(step.seconds))
        case GateStep():
            pass
        case _:
            assert_never(step)


def _routing_details(step: ApprovalStep, known: Known) -> Iterator[Detail]:
    if not (step.computed or step.exclude or step.escalate):
        return
    lists = [("Approvers", step.approvers), ("Within", step.within), ("Excludes", step.exclude)]
    for label, named in (*lists, *((f"After {in_words(level.after_seconds)}", level.to) for level in step.escalate)):
        if named:
            yield Detail(
                label, [known.fill(Template.literal(each) if isinstance(each, str) else each) for each in named]
            )


def environment_details(step: Step, known: Known) -> Iterator[Detail]:
    """The step's environment, with its variables. While an input has yet to choose it, each one that it can be."""
    if not step.environment:
        return
    chosen = known.environment_of(step)
    piece = Piece("text", chosen) if chosen else Piece("unknown", " or ".join(step.environment.names))
    yield Detail("Environment", [known.room.take([piece])])
    for environment in [chosen] if chosen else step.environment.names:
        for own, name in sorted(within(environment, known.variables).items()):
            value = Piece("value", shortened(known.variables[name]))
            yield Detail(VARS + own + ("" if chosen else f" in {environment}"), [known.room.take([value])])


def program_details(program: Program, known: Known) -> Iterator[Detail]:
    if program.request:
        yield from _request_details(program.request, known)
    if program.image:
        yield known.room.fact("Image", program.image)
    if program.script:
        yield Detail("Script", [known.fill(program.script)])
    if python := program.python:
        yield known.room.fact("Python", python.path or python.text or "")
        if python.requirements:
            yield known.room.fact("Packages", ", ".join(python.requirements))
    if words := [*program.command, *program.args]:
        yield Detail("Command" if program.command else "Arguments", [known.fill(word) for word in words])
    yield from (Detail(f"${name}", [known.fill(value)]) for name, value in program.env.items())
    if program.working_dir:
        yield Detail("Starts in", [known.fill(program.working_dir)])
    for mount in program.mounts:
        access = "read-only" if mount.read_only else "writable"
        yield known.room.fact("Drive", f"{mount.drive} at {mount.path}, {access}")
    if program.network is not True:
        yield known.room.fact("Network", f"Only {', '.join(program.network)}" if program.network else "None")


def _request_details(request: Request, known: Known) -> Iterator[Detail]:
    yield Detail("Request", [[Piece("text", f"{request.method} "), *known.fill(request.url)]])
    for noun, fields in (("Query", request.query), ("Header", request.headers), ("Form", request.form)):
        yield from (Detail(f"{noun} {name}", [known.fill(value)]) for name, value in fields.items())
    for label, template in (("JSON", request.json), ("Body", request.body), ("Saves to", request.save_to)):
        if template:
            yield Detail(label, [known.fill(template)])
    if request.expect:
        yield known.room.fact("Also accepts", ", ".join(map(str, request.expect)))


def fact(label: str, text: str) -> Detail:
    return Detail(label, [[Piece("text", text)]])


def text_of(detail: Detail) -> str:
    """Join the pieces. What is not known stands as its name in angle brackets."""
    words = (
        "".join(each.text if each.kind in ("text", "value") else f"<{each.text}>" for each in word)
        for word in detail.words
    )
    return " ".join(words)


def labelled(label: str, text: str, margin: str) -> Iterator[str]:
    """Several lines go below the label, so that none can pass for a label itself."""
    first, *others = text.strip("\n").split("\n")
    yield f"{margin}{label}:" + ("" if others else f" {first}")
    yield from (f"{margin}  {line}" for line in (first, *others) if others)


def detail_lines(details: Iterable[Detail], margin: str) -> Iterator[str]:
    for detail in details:
        yield from labelled(detail.label, text_of(detail), margin)


def consequence_title(step: Mapping[str, Any]) -> str:
    """`step` is one that runs after a request, in the API's shape."""
    return f"After it: {step['step']}" + (f" of {step['flow']}" if step["level"] else "")


def consequence_lines(step: Mapping[str, Any], margin: str) -> Iterator[str]:
    yield from (margin + proviso for proviso in _provisos(step))
    for detail in step["details"]:
        words = [[Piece(**piece) for piece in word] for word in detail["words"]]
        yield from detail_lines([Detail(detail["label"], words)], margin)
    if files := step["files"]:
        yield f"{margin}Files: the {files['count']:,} saved with version {files['version']} of {step['flow']}"


def _provisos(step: Mapping[str, Any]) -> Iterator[str]:
    if step["when"]:
        yield f"Only if {' '.join(step['when'].split())}"
    if step["only_on_failure"]:
        yield "Only if a step before it fails" + (", or you deny." if step["even_if_denied"] else ".")
    elif step["even_if_denied"]:
        yield "Whether you approve or deny."
    if step["also_needs"]:
        yield f"Only after the approval of {', '.join(step['also_needs'])} too."


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}… ({len(text):,} characters in all)"
