"""What each edit does to a document's meaning. Nothing here knows how the document is written."""

from itertools import groupby
from typing import Any

from flows.language.editing.data import Steps, from_json, stated_needs, with_value
from flows.language.editing.mentions import Mention, mentions_in, readings_of
from flows.language.editing.operations import (
    AddStep,
    Connect,
    Disconnect,
    DuplicateStep,
    Edit,
    EditError,
    RemoveStep,
    RenameStep,
    RenameValue,
    SetValue,
)
from flows.language.wording import quoted
from flows.language.yaml_format.language import INPUT_NAME, STEP_ID
from flows.language.yaml_format.paths import STEPS, Path, items_at, text_at, value_at
from flows.language.yaml_format.tree_builder import MAX_NESTING, TOO_DEEP


def intended(document: Any, edit: Edit) -> Any:
    steps = Steps(document)
    match edit:
        case AddStep():
            return _add(document, steps, edit)
        case DuplicateStep():
            original = steps.items[steps.index_of(edit.id)]
            return _add(document, steps, AddStep(original | {"id": edit.to}, after=edit.id))
        case RemoveStep():
            return _remove(document, steps, edit)
        case RenameStep():
            return _rename(document, steps, edit)
        case RenameValue():
            return _rename_value(document, steps, edit)
        case Connect():
            return _connect(document, steps, edit)
        case Disconnect():
            return _replace_need(document, steps.path_of(edit.dependent), edit.need, [])
        case SetValue():
            return _set(document, () if edit.id is None else steps.path_of(edit.id), edit)


def uses_of(document: Any, step_id: str) -> list[Mention]:
    """Find the step's own `id`, and every mention of it."""
    own = Mention((*Steps(document).path_of(step_id), "id"), 0, step_id, "field")
    return [own, *mentions_in(document, step_id)]


def _add(document: Any, steps: Steps, edit: AddStep) -> Any:
    step = from_json(dict(edit.step))
    _check_new_id(steps, step.get("id"))
    if not isinstance(value_at(document, STEPS), list | None):
        raise EditError("`steps` is not a list. Mend that in the text first.")
    index = len(steps.items) if edit.after is None else steps.index_of(edit.after) + 1
    return with_value(document, STEPS, [*steps.items[:index], step, *steps.items[index:]])


def _remove(document: Any, steps: Steps, edit: RemoveStep) -> Any:
    path = steps.path_of(edit.id)
    inherited = [need for need in steps.needs[edit.id] if need != edit.id] if edit.reconnect else []
    for index, step in enumerate(steps.items):
        if edit.id in stated_needs(step):
            document = _replace_need(document, (*STEPS, index), edit.id, inherited)
    return with_value(document, path, None)


def _rename(document: Any, steps: Steps, edit: RenameStep) -> Any:
    uses = uses_of(document, edit.id)
    if edit.to != edit.id:
        _check_new_id(steps, edit.to)
    for path, mentions in groupby(uses, key=lambda mention: mention.path):
        text = value_at(document, path)
        for mention in reversed(list(mentions)):
            text = text[: mention.start] + edit.to + text[mention.end :]
        document = with_value(document, path, text)
    return document


def _rename_value(document: Any, steps: Steps, edit: RenameValue) -> Any:
    noun, root = ("input", "inputs.") if edit.id is None else ("field", f"steps.{edit.id}.outputs.")
    declared = ("spec", "inputs") if edit.id is None else (*steps.path_of(edit.id), "fields")
    names = [text_at(each, ("name",)) for each in items_at(document, declared)]
    if names.count(edit.name) != 1:
        raise EditError(f"There is no one {noun} {quoted(edit.name)} to rename.")
    if not INPUT_NAME.pattern.fullmatch(edit.to):
        raise EditError(f"The {noun} cannot be called {quoted(edit.to)}. {INPUT_NAME.rule}")
    if edit.to != edit.name and edit.to in names:
        raise EditError(f"Another {noun} is called {quoted(edit.to)}. Choose another name.")

    old = root + edit.name
    for path, start in reversed(list(readings_of(document, old))):
        text = value_at(document, path)
        document = with_value(document, path, text[:start] + root + edit.to + text[start + len(old) :])
    for index, trigger in enumerate(items_at(document, ("spec", "triggers")) if edit.id is None else ()):
        if isinstance(given := value_at(trigger, ("inputs",)), dict) and edit.to not in given:
            renamed = {edit.to if name == edit.name else name: value for name, value in given.items()}
            document = with_value(document, ("spec", "triggers", index, "inputs"), renamed)
    return with_value(document, (*declared, names.index(edit.name), "name"), edit.to)


def _connect(document: Any, steps: Steps, edit: Connect) -> Any:
    steps.index_of(edit.need)
    path = steps.path_of(edit.dependent)
    needs = stated_needs(value_at(document, path))
    return document if edit.need in needs else with_value(document, (*path, "needs"), [*needs, edit.need])


def _replace_need(document: Any, step: Path, old: str, new: list[str]) -> Any:
    needs = stated_needs(value_at(document, step))
    if old not in needs:
        return document
    others = [need for need in needs if need != old]
    place = needs.index(old)
    others[place:place] = [need for need in dict.fromkeys(new) if need not in others]
    return with_value(document, (*step, "needs"), others or None)


def _set(document: Any, start: Path, edit: SetValue) -> Any:
    if not edit.path:
        raise EditError("The `path` is empty. Name the field to set.")
    if len(edit.path) > MAX_NESTING:
        raise EditError(TOO_DEEP)
    path = (*start, *edit.path)
    changed = with_value(document, path, from_json(edit.value))
    if edit.value is not None:
        return changed
    # A flow with no steps keeps its empty list, for the next step to go in.
    while len(path := path[:-1]) > len(start) and path != STEPS and not value_at(changed, path):
        changed = with_value(changed, path, None)
    return changed


def _check_new_id(steps: Steps, step_id: object) -> None:
    if not isinstance(step_id, str):
        raise EditError(f"A step needs an `id`. {STEP_ID.rule}")
    if not STEP_ID.pattern.fullmatch(step_id):
        raise EditError(f"{STEP_ID.noun} cannot be {quoted(step_id)}. {STEP_ID.rule}")
    if step_id in steps.by_id:
        raise EditError(f"There is already a step {quoted(step_id)}. Choose another id.")
