"""A node together with what it was understood to be."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from flows.language.report import Place
from flows.language.yaml_format.nodes import Broken, Node, Scalar, resolved


# Not frozen: a reading makes thousands, and a frozen one takes several times as long to make.
@dataclass(slots=True)
class Checked:
    node: Node
    # For compiling: templates parsed and defaults filled in. None if it could not be read.
    value: Any = None
    # For showing: plain JSON data, with no defaults.
    data: Any = None
    # What a map or a list states. A field that was meant but is unreadable (misspelt, say) is here with no value.
    fields: Mapping[str, Checked] = field(default_factory=dict)
    items: Sequence[Checked] = ()
    key: Scalar | None = None

    def __getitem__(self, name: str) -> Checked:
        """Return a field. One that is not stated has no value, no fields and no items."""
        return self.fields.get(name, _NOT_STATED)

    def __contains__(self, name: str) -> bool:
        return name in self.fields

    @property
    def unreadable(self) -> bool:
        """Whether the value is there but has been reported, so that nothing should be concluded from it."""
        return self.value is None and self is not _NOT_STATED

    @property
    def heading(self) -> Place:
        """A short range that stands for the whole value in a diagnostic."""
        return self.key or self.node

    @property
    def scalar(self) -> Scalar:
        content = resolved(self.node)
        assert isinstance(content, Scalar)
        return content

    def walk(self) -> list[Checked]:
        """Return this value and all that is in it, in the order written."""
        found = [self]
        for child in self.items or self.fields.values():
            if child.items or child.fields:
                found += child.walk()
            else:
                found.append(child)
        return found


_NOT_STATED = Checked(Broken(0, 0))
