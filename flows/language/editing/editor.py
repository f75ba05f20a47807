"""Editing a source: work out what it should mean, splice its text, and read that again to confirm it."""

from collections.abc import Iterator, Sequence
from typing import Any

from flows.language.documents import MAX_SOURCE_BYTES
from flows.language.editing.data import Steps
from flows.language.editing.draft import Draft
from flows.language.editing.habits import Habits
from flows.language.editing.intent import intended, uses_of
from flows.language.editing.members import Lines, Splice, final_block
from flows.language.editing.operations import Edit, EditError, RenameStep
from flows.language.editing.pen import Pen
from flows.language.editing.scalars import on_one_line
from flows.language.editing.splicer import Splicer
from flows.language.wording import quoted
from flows.language.yaml_format.flow_rules import MAX_FOLLOWED_STEPS
from flows.language.yaml_format.inside_text import locate
from flows.language.yaml_format.nodes import ListNode, MapNode, Node, Scalar, entries_of, resolved
from flows.language.yaml_format.paths import Key, Path, dotted, split_at_step


def edited(draft: Draft, edits: Sequence[Edit]) -> Draft:
    """Apply all the edits in order, or raise EditError."""
    # After each edit, the whole text is read again.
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
    """Yield ways to write the edited source, best first. Where a block of text ends depends on what follows it."""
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


def renaming(lines: Lines, habits: Habits, root: MapNode, document: Any, edit: RenameStep) -> set[Splice]:
    """Return the splices that rename a step: a set, since text that aliases repeat is written once, at its anchor."""
    alone = on_one_line(edit.to, in_brackets=True, style="", usual_quote=habits.quote)
    splices = set()
    for mention in uses_of(document, edit.id):
        scalar = _scalar_at(root, mention.path)
        text = alone if mention.way == "field" and not scalar.style else edit.to
        splices.add(Splice(*locate(lines.source, scalar, mention.start, mention.end), text))
    return splices


def _scalar_at(node: Node, path: Path) -> Scalar:
    content = resolved(node)
    for key in path:
        assert isinstance(content, MapNode | ListNode)
        content = resolved(
            content.items[int(key)] if isinstance(content, ListNode) else entries_of(content)[str(key)].value
        )
    assert isinstance(content, Scalar)
    return content
