"""Writing a step's new id wherever the old one is, and nothing else."""

from typing import Any

from flows.spec.editing.habits import Habits
from flows.spec.editing.intent import uses_of
from flows.spec.editing.lines import Lines, Splice
from flows.spec.editing.operations import RenameStep
from flows.spec.editing.scalars import on_one_line
from flows.spec.yaml_format.inside_text import locate
from flows.spec.yaml_format.nodes import ListNode, MapNode, Node, Scalar, entries_of, resolved
from flows.spec.yaml_format.paths import Path


def renaming(lines: Lines, habits: Habits, root: MapNode, document: Any, edit: RenameStep) -> set[Splice]:
    """A set, since a text that aliases repeat is written once, at its anchor."""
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
