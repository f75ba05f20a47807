"""Finding steps that wait for each other."""

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from flows.spec.wording import quoted


class Cycle(NamedTuple):
    # The step to blame, and the need of it that closes the cycle.
    step: str
    need: str
    message: str


def cycles(needs: Mapping[str, Mapping[str, object]]) -> Iterator[Cycle]:
    """One for each tangle. With no needs left to the steps that are blamed, the graph has none."""
    left = dict(needs)
    while cycle := _find_cycle(left):
        # Blame the step written first: its need points down the file, which is the unusual direction.
        first = cycle.index(min(cycle, key=list(left).index))
        cycle = [*cycle[first:], *cycle[: first + 1]]
        step, *rest = map(quoted, cycle)
        if len(rest) == 1:
            message = f"{step} needs itself, so it could never start. Remove this need."
        else:
            message = f"These steps wait for each other: {step} needs {', which needs '.join(rest)}. Remove one need."
        yield Cycle(cycle[0], cycle[1], message)
        # Whatever else leads round through this step is likely the same mistake.
        left[cycle[0]] = {}


def _find_cycle(needs: Mapping[str, Mapping[str, object]]) -> list[str]:
    """Steps of which each needs the next, and the last the first."""
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        return list(reversed(error.args[1][1:]))
    return []
