"""Restarts that could undo each other. Only the whole graph shows them, since a segment runs through nested flows."""

from flows.spec.toml_format.branches import Branches
from flows.spec.toml_format.inlining import Graph
from flows.spec.wording import quoted


def check_restarts(graph: Graph, branches: Branches) -> None:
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
