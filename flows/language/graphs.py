"""Graphs of steps: finding cycles, and which steps come before which."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from flows.language.wording import quoted


class Cycle(NamedTuple):
    # The step to blame, and the need of it that closes the cycle.
    step: str
    need: str
    message: str


def cycles(needs: Mapping[str, Mapping[str, object]]) -> Iterator[Cycle]:
    """Find one cycle for each tangle of steps. Without the needs of the steps that are blamed, the graph has none."""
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


class Ancestry:
    """Who comes before whom in a graph with no cycle. A set of nodes is a bit mask, so long chains stay quick."""

    def __init__(self, needs: Mapping[str, Collection[str]]) -> None:
        # Every node after its needs.
        self.order = tuple(TopologicalSorter(needs).static_order())
        self._bit = {node: 1 << index for index, node in enumerate(self.order)}
        # Each node's set includes the node itself.
        self._above, self._below = dict(self._bit), dict(self._bit)
        for node in self.order:
            for need in needs[node]:
                self._above[node] |= self._above[need]
        for node in reversed(self.order):
            for need in needs[node]:
                self._below[need] |= self._below[node]

    def precedes(self, earlier: str, later: str) -> bool:
        return earlier != later and bool(self._above[later] & self._bit[earlier])

    def onward_from(self, nodes: Iterable[str]) -> Iterator[str]:
        """Return these nodes, and all that depend on one of them."""
        return self._members(self._onward(nodes))

    def beside(self, node: str, *, onward_from: Iterable[str]) -> Iterator[str]:
        """Return the nodes, from these onward, that come neither before the given node nor after it."""
        return self._members(self._onward(onward_from) & ~(self._above[node] | self._below[node]))

    def _onward(self, nodes: Iterable[str]) -> int:
        found = 0
        for node in nodes:
            found |= self._below[node]
        return found

    def _members(self, nodes: int) -> Iterator[str]:
        while nodes:
            lowest = nodes & -nodes
            yield self.order[lowest.bit_length() - 1]
            nodes ^= lowest
