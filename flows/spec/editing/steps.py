"""The steps of a flow's plain data, however unfinished they are."""

from collections.abc import Set
from typing import Any

from flows.spec.editing.operations import EditError
from flows.spec.wording import quoted
from flows.spec.yaml_format.language import STEP
from flows.spec.yaml_format.paths import STEPS, Path, items_at, kind_of, text_at, value_at


class Steps:
    def __init__(self, document: Any) -> None:
        self.items = items_at(document, STEPS)
        self._ids = [text_at(step, ("id",)) for step in self.items]
        self.by_id: dict[str, Any] = {}
        for step_id, step in zip(self._ids, self.items, strict=True):
            if step_id is not None:
                self.by_id.setdefault(step_id, step)
        self.needs = {step_id: self._existing_needs(step) for step_id, step in self.by_id.items()}
        self._ancestors: dict[str, set[str]] = {}

    def index_of(self, step_id: str) -> int:
        if step_id not in self.by_id:
            raise EditError(f"There is no step {quoted(step_id)}.")
        if self._ids.count(step_id) > 1:
            raise EditError(f"Several steps are called {quoted(step_id)}. Give each its own `id` in the text first.")
        return self._ids.index(step_id)

    def path_of(self, step_id: str) -> Path:
        return (*STEPS, self.index_of(step_id))

    def kind_of(self, step_id: str) -> str | None:
        return kind_of(STEP, self.by_id[step_id])

    def ancestors(self, step_id: str) -> Set[str]:
        """All that the step depends on, directly or not: itself too, if it is part of a cycle."""
        if step_id not in self._ancestors:
            self._ancestors[step_id] = self.ancestors_of(self.by_id.get(step_id))
        return self._ancestors[step_id]

    def ancestors_of(self, step: Any) -> set[str]:
        """Also for a step that has no id yet."""
        found: set[str] = set()
        waiting = self._existing_needs(step)
        while waiting:
            if (need := waiting.pop()) not in found:
                found |= {need, *self._ancestors.get(need, ())}
                waiting += () if need in self._ancestors else self.needs[need]
        return found

    def would_cycle(self, need: str, dependent: str) -> bool:
        return need == dependent or dependent in self.ancestors(need)

    def circular_needs(self) -> list[tuple[str, str]]:
        """Each need that is part of a cycle, with its dependent."""
        return [(need, step) for step, needs in self.needs.items() for need in needs if self.would_cycle(need, step)]

    def _existing_needs(self, step: Any) -> list[str]:
        return [need for need in stated_needs(step) if isinstance(need, str) and need in self.by_id]


def stated_needs(step: Any) -> list[Any]:
    needs = value_at(step, ("needs",))
    return needs if isinstance(needs, list) else [] if needs is None else [needs]
