"""Editing a source: work out what it should mean, splice its text, and read that again to confirm it."""

from collections.abc import Iterator, Sequence
from typing import Any

from flows.spec.documents import MAX_SOURCE_BYTES
from flows.spec.editing.draft import Draft
from flows.spec.editing.habits import Habits
from flows.spec.editing.intent import intended
from flows.spec.editing.lines import Lines, Splice
from flows.spec.editing.members import final_block
from flows.spec.editing.operations import Edit, EditError, RenameStep
from flows.spec.editing.pen import Pen
from flows.spec.editing.renaming import renaming
from flows.spec.editing.splicer import Splicer
from flows.spec.editing.steps import Steps
from flows.spec.wording import quoted
from flows.spec.yaml_format.flow_rules import MAX_FOLLOWED_STEPS
from flows.spec.yaml_format.nodes import MapNode
from flows.spec.yaml_format.paths import Key, Path, dotted, split_at_step


def edited(draft: Draft, edits: Sequence[Edit]) -> Draft:
    """All of the edits, one after another, or an EditError."""
    # Each edit has the whole text read again.
    if len(edits) * len(draft.source) > MAX_SOURCE_BYTES:
        raise EditError("These are too many edits at once for a text of this size. Send fewer.")
    for edit in edits:
        draft = _apply(draft, edit)
    return draft


def _apply(draft: Draft, edit: Edit) -> Draft:
    root = _editable_root(draft, edit)
    wanted = intended(draft.data, edit)
    if wanted == draft.data:
        return draft
    _check_needs(Steps(draft.data), Steps(wanted))
    objections = []
    for source in _spellings(draft, root, edit, wanted):
        result = Draft(source, draft.kind)
        objection = _objection(result, wanted, edit)
        if objection is None:
            return result
        objections.append(objection)
    raise EditError(objections[-1])


def _editable_root(draft: Draft, edit: Edit) -> MapNode:
    if problem := draft.syntax_error:
        raise EditError(f"The text must be mended first. Line {problem.span.line}: {problem.message}")
    if not draft.root or not isinstance(draft.root.node, MapNode):
        raise EditError("The document is not a map of fields. Mend that in the text first.")
    too_long = next((found for found in draft.reading.diagnostics if found.code == "too-long"), None)
    if too_long and isinstance(edit, RenameStep):
        raise EditError(f"A text is too long to search for the old id. Line {too_long.span.line}: {too_long.message}")
    return draft.root.node


def _check_needs(before: Steps, after: Steps) -> None:
    """A cycle that is already there must not stand in the way of the edits that would mend it."""
    if max(len(before.items), len(after.items)) > MAX_FOLLOWED_STEPS:
        raise EditError("The flow has far more steps than are allowed. Bring it down in the text first.")
    if after.needs == before.needs or not (circular := after.circular_needs()):
        return
    if len(circular) > len(before.circular_needs()):
        need, step = next((pair for pair in circular if pair[0] not in before.needs.get(pair[1], ())), circular[0])
        cause = "it is the same step" if need == step else f"{quoted(need)} waits for {quoted(step)}"
        raise EditError(f"{quoted(step)} cannot need {quoted(need)}: {cause}, so that would make a cycle.")


def _spellings(draft: Draft, root: MapNode, edit: Edit, wanted: Any) -> Iterator[str]:
    """The edited source, in the best way first. Where a block of text ends depends on what follows it."""
    lines = Lines(draft.source)
    habits = Habits(lines, root)
    if isinstance(edit, RenameStep):
        yield from _endings(lines, root, list(renaming(lines, habits, root, draft.data, edit)))
        return
    for writes_blocks in (True, False):
        splicer = Splicer(lines, Pen(habits, writes_blocks=writes_blocks))
        yield from _endings(lines, root, list(splicer.document(root, draft.data, wanted, draft.shape)))


def _endings(lines: Lines, root: MapNode, splices: list[Splice]) -> Iterator[str]:
    """A file with no final line end stays so, unless it now ends in a block of text that needs one."""
    source = lines.spliced(splices)
    if lines.was_ended:
        yield source
        return
    yield source.removesuffix(lines.line_end)
    yield source
    if (block := final_block(root)) and all(
        splice.start > block.start or splice.end < block.start for splice in splices
    ):
        # A block that ended the file had no line end in its text. With more after it, its header must say so.
        stripped = Splice(block.start + 1, block.start + 1, "-")
        yield lines.spliced([*splices, stripped]).removesuffix(lines.line_end)


def _objection(result: Draft, wanted: Any, edit: Edit) -> str | None:
    if problem := result.syntax_error:
        if problem.code == "bad-alias":
            return "This would remove an anchor that an alias still uses. Move the anchor in the text first."
        return f"This would make the text unreadable. {problem.message}"
    found = result.data
    if isinstance(edit, RenameStep):
        # A renamed text may be written among the anchors that are kept at the top.
        ignored = result.shape.common.ignored_prefixes
        found = found | {name: value for name, value in wanted.items() if name.startswith(ignored)}
    if found == wanted:
        return None
    step_id, path = split_at_step(wanted, _first_difference(found, wanted))
    place = quoted(dotted(path)) + (f" of the step {quoted(step_id)}" if step_id else "")
    cause = "shares its text through an alias" if "*" in result.source else "is written in an unusual way"
    return f"This would wrongly change {place}, which {cause}. Make the change in the text."


def _first_difference(one: Any, other: Any) -> Path:
    pairs: list[tuple[Key, Any, Any]] = []
    if isinstance(one, dict) and isinstance(other, dict):
        pairs = [(key, one.get(key), other.get(key)) for key in one | other]
    elif isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        pairs = [(index, item, other[index]) for index, item in enumerate(one)]
    return next(((key, *_first_difference(mine, theirs)) for key, mine, theirs in pairs if mine != theirs), ())
