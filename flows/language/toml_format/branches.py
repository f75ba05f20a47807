"""What the conditions of a graph prove about which steps run, and which restarts could undo each other."""

from functools import reduce

from flows.language.toml_format.inlining import Graph, Placed
from flows.language.wording import quoted

# For some steps, the outcomes of which each must have had one.
_Premises = dict[str, frozenset[str]]


class Branches:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.skippable: set[str] = set()
        # What must hold for each step to run.
        self._premises: dict[str, _Premises] = {}
        for step in map(graph.steps.__getitem__, graph.ancestry.order):
            self._premises[step.id] = self._premises_of(step)
            if self._may_be_skipped(step):
                self.skippable.add(step.id)

    def exclude_each_other(self, one: str, other: str) -> bool:
        mine, theirs = self._premises[one], self._premises[other]
        # The latest first: that is where two branches usually part.
        return any(step in theirs and mine[step].isdisjoint(theirs[step]) for step in reversed(mine))

    def _may_be_skipped(self, step: Placed) -> bool:
        certain = set(step.needs) - self.skippable
        if step.condition or not self.skippable.isdisjoint(step.skipped_with):
            return True
        return not certain.issuperset(step.needs) and (not certain or self._may_lack_approval(step, certain))

    def _may_lack_approval(self, step: Placed, certain: set[str]) -> bool:
        """Whether all the step's needs that are certain to run come before a checkpoint of its own that is not."""
        precedes = self._graph.ancestry.precedes
        return any(
            precedes(other, step.id) and all(precedes(need, other) for need in certain)
            for other in self.skippable
            if self._graph.steps[other].is_checkpoint and not step.is_checkpoint
        )

    def _premises_of(self, step: Placed) -> _Premises:
        """If a step runs, some need ran, as did each step whose output it takes or whose outcome it tests."""
        found = reduce(_either, map(self._premises.__getitem__, step.needs)) if step.needs else {}
        for producer in step.skipped_with:
            found = _both(found, self._premises.get(producer, {}))
        if asked := step.condition:
            found = _both(_both(found, self._premises[asked.of]), {asked.of: frozenset([asked.text])})
        return found


def _either(one: _Premises, other: _Premises) -> _Premises:
    return one if one is other else {step: one[step] | other[step] for step in one if step in other}


def _both(one: _Premises, other: _Premises) -> _Premises:
    return one if one is other else one | other | {step: one[step] & other[step] for step in other if step in one}


def check_restarts(graph: Graph, branches: Branches) -> None:
    """Report restarts that could undo each other. This takes the whole graph: a segment runs through nested flows."""
    # A checkpoint adds no case: it restarts either what its node may, or only what waits for it.
    restarters = {step.id: step for step in graph.steps.values() if step.restart_written}
    blamed: set[tuple[str, str]] = set()
    for step in restarters.values():
        assert step.restart_from
        assert step.restart_written
        beside = graph.ancestry.beside(step.id, onward_from=graph.groups.get(step.restart_from, [step.restart_from]))
        rivals = (other for other in beside if other in restarters and not branches.exclude_each_other(step.id, other))
        rival = next(rivals, None)
        if rival and (rival, step.id) not in blamed:
            blamed.add((step.id, rival))
            message = (
                f"A restart by {quoted(step.id)} would undo {quoted(rival)}, which may ask for a restart of its own "
                "at the same time. Make one need the other, or let a gate restart for both."
            )
            step.restart_written.error("unordered-restarts", message)
