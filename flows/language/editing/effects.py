"""What removing a step or a need does to the rest of a flow, to be shown before it is done."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from flows.language.editing.data import Steps
from flows.language.editing.intent import intended
from flows.language.editing.mentions import Mention, mentions_in
from flows.language.editing.operations import Disconnect, Edit, RemoveStep, RenameStep
from flows.language.wording import listed, quoted
from flows.language.yaml_format.paths import Path, dotted, split_at_step

# A mention, after the step that holds it and its path from there.
_Placed = tuple[str | None, Path, Mention]
_VERBS = {"field": "names", "expression": "reads", "folder": "uses the files of"}


@dataclass(frozen=True, slots=True)
class Break:
    """A field that reads a step which is gone, or which its own step no longer waits for."""

    # The path starts at the step or, with none, at the document.
    step: str | None
    path: Path
    reads: str
    message: str


@dataclass(frozen=True, slots=True)
class LostApprovals:
    """Steps that no longer wait for approvals which stood before them."""

    steps: tuple[str, ...]
    approvals: tuple[str, ...]
    message: str


@dataclass(frozen=True, slots=True)
class RemovalEffects:
    breaks: tuple[Break, ...]
    lost_approvals: tuple[LostApprovals, ...]


@dataclass(frozen=True, slots=True)
class Removal:
    without_reconnecting: RemovalEffects
    # None where there is nothing to reconnect.
    with_reconnecting: RemovalEffects | None


def removal_of(document: Any, edits: Sequence[Edit]) -> Removal | None:
    """Work out a removal both with and without reconnecting. None if the edits remove no step and no need."""
    if not any(isinstance(edit, RemoveStep | Disconnect) for edit in edits):
        return None
    before = Steps(_under_new_names(document, edits))
    cut, joined = (_edited(document, edits, reconnect=reconnect) for reconnect in (False, True))
    # The two differ only in their needs, and a need cannot be what breaks.
    mentions = [(*split_at_step(cut, mention.path), mention) for mention in mentions_in(cut)]
    return Removal(_effects(before, cut, mentions), None if joined == cut else _effects(before, joined, mentions))


def _under_new_names(document: Any, edits: Sequence[Edit]) -> Any:
    for edit in edits:
        if isinstance(edit, RenameStep) and Steps(document).by_id.keys() & {edit.id, edit.to} == {edit.id}:
            document = intended(document, edit)
    return document


def _edited(document: Any, edits: Sequence[Edit], *, reconnect: bool) -> Any:
    for edit in edits:
        document = intended(document, replace(edit, reconnect=reconnect) if isinstance(edit, RemoveStep) else edit)
    return document


def _effects(before: Steps, document: Any, mentions: list[_Placed]) -> RemovalEffects:
    after = Steps(document)
    breaks = {(found.step, found.path, found.reads): found for found in _breaks(before, after, mentions)}
    return RemovalEffects(tuple(breaks.values()), tuple(_lost_approvals(before, after)))


def _breaks(before: Steps, after: Steps, mentions: list[_Placed]) -> Iterator[Break]:
    for reader, path, mention in mentions:
        if _reaches(before, reader, mention.step_id) and not _reaches(after, reader, mention.step_id):
            fate = "which it no longer waits for" if mention.step_id in after.by_id else "which is removed"
            yield Break(reader, path, mention.step_id, f"{_in_words(reader, path, mention)}, {fate}.")


def _reaches(steps: Steps, reader: str | None, step_id: str) -> bool:
    return step_id in (steps.by_id if reader is None or reader == step_id else steps.ancestors(reader))


def _in_words(reader: str | None, path: Path, mention: Mention) -> str:
    action = f"{_VERBS[mention.way]} {quoted(mention.step_id)}"
    if reader is None:
        return f"The flow's {quoted(dotted(path[1:]))} {action}"
    return f"In its {quoted(dotted(path))}, {quoted(reader)} {action}"


def _lost_approvals(before: Steps, after: Steps) -> Iterator[LostApprovals]:
    approvals = [step_id for step_id in before.by_id if before.kind_of(step_id) == "approval"]
    losers: dict[tuple[str, ...], list[str]] = {}
    for step_id in after.by_id:
        gone = before.ancestors(step_id) - after.ancestors(step_id)
        if lost := tuple(approval for approval in approvals if approval in gone):
            losers.setdefault(lost, []).append(step_id)
    for lost, step_ids in losers.items():
        noun = "approval" if len(lost) == 1 else "approvals"
        message = f"{listed(step_ids, 'and')} will run without the {noun} {listed(lost, 'and')}."
        yield LostApprovals(tuple(step_ids), lost, message)
