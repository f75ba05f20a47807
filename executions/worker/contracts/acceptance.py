"""Checking a result against its contract. Nothing is stored until all of it has passed."""

import posixpath
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePosixPath

from executions.content.members import TOP, ContentError, TreeMember, check_members, folders_above, lone_file, scan
from executions.content.store import Content
from executions.engine.result import Blocked, Failure, Restart, Result, Success
from executions.worker.contracts.handover import EXTRAS, OUTPUTS, Handover
from executions.worker.contracts.reports import BreachError, Report
from executions.worker.programs.attempt import RunResult
from executions.worker.programs.filling import FLOW
from executions.worker.programs.job import SHARED
from executions.worker.programs.outputs_file import keys_with_mask
from flows.language.contract import OUTCOME, DeclaredOutput
from flows.language.wording import listed, one_line, quoted


@dataclass(frozen=True, slots=True)
class Accepted:
    report: Report
    # The stored outputs by key, and the supplemental artifacts by path.
    outputs: Mapping[str, Content]
    supplemental: Mapping[str, Content]

    def result(self, outputs: Mapping[str, str]) -> Result:
        """`outputs` are the step's `key=value` ones. Only the report may set the outcome."""
        report = self.report
        outputs = {key: value for key, value in {**outputs, OUTCOME: report.outcome}.items() if value}
        if report.status == "blocked":
            return Blocked(one_line(report.summary or report.feedback))
        if report.status == "restart":
            reason = f"Sent the work back. {one_line(report.summary or report.feedback)}".rstrip()
            return Restart(report.feedback or report.summary, reason, outputs)
        return Success(outputs, one_line(report.summary), report.summary, report.feedback, keys_with_mask(outputs))


@dataclass(frozen=True, slots=True, kw_only=True)
class Fulfilled(RunResult):
    accepted: Accepted


def unmended(problem: str, repairs: int) -> Failure:
    how_often = "once" if repairs == 1 else f"{repairs} times"
    return Failure(f"{problem} It was sent back {how_often}." if repairs else problem)


def accept(handover: Handover, tree: Path, report: Report) -> Accepted:
    """Check a report and store its files. Raises BreachError with every problem. A blocked step owes no outputs."""
    problems = list(_status_problems(handover, report))
    outputs: dict[str, list[TreeMember]] = {}
    supplemental: dict[str, list[TreeMember]] = {}
    for declared in handover.contract.outputs if report.status != "blocked" else ():
        with _noted(problems, f"The output {quoted(declared.key)}"):
            outputs[declared.key] = _output(handover, declared)
    for path in dict.fromkeys(report.artifacts):
        with _noted(problems, f"The artifact {quoted(path)}"):
            _add_supplemental(supplemental, handover, tree, path)
    if problems:
        raise BreachError(" ".join(problems))
    try:
        return Accepted(report, _stored(handover, outputs), _stored(handover, supplemental))
    except FileNotFoundError as error:
        raise BreachError(f"{quoted(posixpath.normpath(error.filename))} cannot be read.") from None


def _status_problems(handover: Handover, report: Report) -> Iterator[str]:
    outcomes = handover.contract.outcomes
    if report.status == "restart" and not handover.restart_from:
        yield "The status `restart` needs a `restart_from`, and this step has none. Use `complete` or `blocked`."
    if report.status == "complete" and outcomes and report.outcome not in outcomes:
        yield f"A gate reads this step's `outcome`, so it must be {listed(outcomes)}, not {quoted(report.outcome)}."


def _output(handover: Handover, declared: DeclaredOutput) -> list[TreeMember]:
    members = _members_at(handover.folder, f"{OUTPUTS}/{declared.key}")
    if bool(lone_file(members)) != (declared.kind == "file"):
        raise ContentError(f"It must be a {declared.kind}.")
    return members


def _add_supplemental(found: dict[str, list[TreeMember]], handover: Handover, tree: Path, given: str) -> None:
    path = PurePosixPath(posixpath.normpath(posixpath.join(FLOW, given)))
    declared = [f"{OUTPUTS}/{each.key}" for each in handover.contract.outputs]
    if any(path.is_relative_to(f"{root}/{output}") for root in (SHARED, handover.folder) for output in declared):
        return
    root, folder, name = _locate(path, handover, tree)
    if clash := next((other for other in found if _overlap(name, other)), None):
        raise ContentError(f"It overlaps {quoted(clash)}. List only one of them.")
    found[name] = _members_at(root, f"{folder}/{name}")


def _locate(path: PurePosixPath, handover: Handover, tree: Path) -> tuple[Path, str, str]:
    """Split a path into a folder that no step can replace, a folder in that, and the rest.

    It may be real or mounted.
    """
    places = [(FLOW, tree, TOP), (SHARED, handover.folder, EXTRAS), (SHARED, handover.folder, OUTPUTS)]
    for mounted, root, folder in places:
        for shown in (PurePosixPath(root, folder), PurePosixPath(mounted, folder)):
            if shown in path.parents:
                return root, folder, str(path.relative_to(shown))
    raise ContentError("It must lie inside the working directory, or inside the folder for artifacts.")


def _overlap(one: str, other: str) -> bool:
    return one == other or one in folders_above(other) or other in folders_above(one)


def _members_at(root: Path, path: str) -> list[TreeMember]:
    try:
        members = scan(root, path)
        top = next(members)
        if top.kind not in ("file", "folder"):
            raise ContentError(f"It is {'a symlink' if top.kind == 'link' else 'not a regular file or a directory'}.")
        return check_members(chain([top], members))
    except FileNotFoundError:
        raise ContentError("It is missing or unreadable, or lies behind a symlink.") from None


def _stored(handover: Handover, trees: Mapping[str, list[TreeMember]]) -> dict[str, Content]:
    return {name: handover.store.put(members) for name, members in trees.items()}


@contextmanager
def _noted(problems: list[str], subject: str) -> Iterator[None]:
    try:
        yield
    except ContentError as error:
        problems.append(f"{subject} was not accepted. {error}")
