"""A step's work as people are shown it before it runs: every known value filled in, and never a secret."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from flows.spec.durations import in_words
from flows.spec.expressions.evaluation import as_text, evaluate
from flows.spec.expressions.tree import Expression, Template, names_in
from flows.spec.plan import AgentStep, ApprovalStep, FlowStep, RunStep, SleepStep, Step, WaitEventStep
from flows.spec.program import SECRETS, Program

_LONGEST_VALUE = 2000


@dataclass(frozen=True)
class Piece:
    """The flow's own `text`, a known `value`, or the names that a `secret` or an `unknown` value reads."""

    kind: Literal["text", "value", "secret", "unknown"]
    text: str


@dataclass(frozen=True)
class Detail:
    label: str
    # A command has one list of pieces for each of its words. Anything else has one.
    words: list[list[Piece]]


@dataclass(frozen=True, kw_only=True)
class Known:
    values: Mapping[str, str]
    # The steps that have ended. An output that one of them did not write is known to be null.
    ended: Collection[str] = frozenset()

    def knows(self, expression: Expression) -> bool:
        return all(self._knows_name(name.path) for name in names_in(expression))

    def _knows_name(self, path: str) -> bool:
        return path.split(".")[1] in self.ended if path.startswith("steps.") else path in self.values

    def fill(self, template: Template) -> list[Piece]:
        return [Piece("text", part) if isinstance(part, str) else self._piece(part) for part in template.parts if part]

    def _piece(self, expression: Expression) -> Piece:
        if self.knows(expression):
            return Piece("value", shortened(as_text(evaluate(expression, self.values))))
        paths = dict.fromkeys(name.path for name in names_in(expression) if not self._knows_name(name.path))
        return Piece("secret" if any(path.startswith(SECRETS) for path in paths) else "unknown", ", ".join(paths))


def step_details(step: Step, known: Known) -> Iterator[Detail]:
    """All that the flow itself says. What an agent or a child flow is depends on its version."""
    match step:
        case RunStep():
            yield from program_details(step.program, known)
        case AgentStep():
            yield Detail("Prompt", [known.fill(step.prompt)])
        case FlowStep():
            if for_each := step.for_each:
                yield Detail("For each item in" if for_each.is_file else "For each of", [known.fill(for_each.source)])
                yield fact("At a time", str(for_each.max_parallel))
            yield from (Detail(f"Input {name}", [known.fill(value)]) for name, value in step.inputs.items())
        case ApprovalStep():
            yield Detail("Asks", [known.fill(step.target)])
        case WaitEventStep():
            yield fact("Event", step.name)
        case SleepStep():
            yield fact("Pause", in_words(step.seconds))


def program_details(program: Program, known: Known) -> Iterator[Detail]:
    if program.image:
        yield fact("Image", program.image)
    if program.script:
        yield Detail("Script", [known.fill(program.script)])
    if words := [*program.command, *program.args]:
        yield Detail("Command" if program.command else "Arguments", [known.fill(word) for word in words])
    yield from (Detail(f"${name}", [known.fill(value)]) for name, value in program.env.items())
    for mount in program.mounts:
        yield fact("Drive", f"{mount.drive} at {mount.path}, {'read-only' if mount.read_only else 'writable'}")


def fact(label: str, text: str) -> Detail:
    return Detail(label, [[Piece("text", text)]])


def text_of(detail: Detail) -> str:
    """What is not known stands as its name in angle brackets."""
    words = (
        "".join(each.text if each.kind in ("text", "value") else f"<{each.text}>" for each in word)
        for word in detail.words
    )
    return " ".join(words)


def shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}… ({len(text):,} characters in all)"
