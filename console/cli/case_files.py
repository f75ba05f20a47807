"""Pairing flows with their cases. `deploy.cases.yaml` is for `deploy.yaml`, and `flow.cases.yaml` for `flow.toml`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from console.cli.sources import (
    SourceFile,
    content_of,
    is_cases_file,
    main_plan,
    read_argument,
    read_found,
    sources_below,
    valid_documents,
)
from executions.simulation.rehearsal.cases import Case
from executions.simulation.rehearsal.reading import read_cases
from flows.base.errors import CommandError
from flows.language.diagnostics import Diagnostic, Span
from flows.language.documents import CASES_SUFFIXES, Reading
from flows.language.plan import Plan

_FLOW_SUFFIXES = (".yaml", ".yml", ".json", ".toml")


@dataclass(frozen=True)
class Subject:
    name: str
    plan: Plan
    cases: Path | None


def find_subjects(arguments: list[str], cases: Path | None, project: Path | None) -> list[Subject]:
    if cases and (arguments[1:] or is_cases_file(arguments[0])):
        raise CommandError("--cases goes with one flow. Name only that.")
    found: dict[object, Subject] = {}
    for file, named_cases in _pairs(arguments, project):
        valid_documents([file])
        subject = Subject(file.name, main_plan(file), cases or named_cases or _cases_beside(file))
        # `sayso rehearse *.yaml` names each flow twice.
        found.setdefault(subject.cases.resolve() if subject.cases else file.name, subject)
    return list(found.values())


def read_subject(subject: Subject) -> tuple[tuple[Case, ...], SourceFile]:
    """Read a flow's cases. Return them, and their file with its problems."""
    if subject.cases is None:
        raise CommandError(f"{subject.name} has no cases beside it. Write a .cases.yaml, or name one with --cases.")
    name, content = str(subject.cases), content_of(subject.cases)
    reading = read_cases(content, subject.plan)
    return reading.cases, SourceFile(name, Reading((), reading.diagnostics), {name: content})


def read_beside_flow(cases: Path, project: Path | None) -> SourceFile:
    """Cases cannot be checked against a flow that has errors, so they are then reported as not valid themselves."""
    flow = _flow_beside(cases, project)
    if flow.reading.valid:
        return read_subject(Subject(flow.name, main_plan(flow), cases))[1]
    message = f"These cases cannot be checked until {flow.name} is valid."
    unchecked = Diagnostic("error", "unsupported", message, Span(1, 1, 1, 1))
    return SourceFile(str(cases), Reading((), (unchecked,)), {str(cases): content_of(cases)})


def _pairs(arguments: Iterable[str], project: Path | None) -> Iterator[tuple[SourceFile, Path | None]]:
    for argument in arguments:
        path = Path(argument)
        if is_cases_file(argument):
            yield _flow_beside(path, project), path
        elif files := [file for file in sources_below(path) if is_cases_file(file.name)]:
            yield from ((_flow_beside(file, project), file) for file in files)
        elif path.is_dir() and not (path / "flow.toml").is_file():
            raise CommandError(f"{argument} holds no file of cases, such as deploy.cases.yaml.")
        else:
            yield read_argument(argument, project), None


def _flow_beside(cases: Path, project: Path | None) -> SourceFile:
    content_of(cases)
    stem = cases.name.rsplit(".", 2)[0]
    flows = [flow for suffix in _FLOW_SUFFIXES if (flow := cases.with_name(stem + suffix)).is_file()]
    if len(flows) != 1:
        problem = "Several flows have the name of" if flows else f"There is no {stem}.yaml or {stem}.toml beside"
        raise CommandError(f"{problem} {cases}. Name the flow, and give this file with --cases.")
    return read_found(flows[0], project)


def _cases_beside(file: SourceFile) -> Path | None:
    flow = file.path
    found = [cases for suffix in CASES_SUFFIXES if (cases := flow.with_name(flow.stem + suffix)).is_file()]
    if len(found) > 1:
        raise CommandError(f"Both {found[0]} and {found[1]} hold cases for {file.name}. Keep one, or use --cases.")
    return found[0] if found else None
